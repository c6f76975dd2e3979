import { expect, test } from "vitest";
import { makeRig } from "../support/rig.ts";
import { FINE, IN_WINDOW, job, logger, outcomes, served } from "./support.ts";

const STAMP = [{ append: { path: "log.md", text: "{{slot}}\n" } }];

test("a slot fired twice runs once, at the same moment or later", async () => {
  const rig = await served(() => FINE, { "jobs/a.yaml": logger() });
  const [one, two] = await Promise.all([1, 2].map(() => rig.json("fire a", IN_WINDOW)));
  const three = await rig.json("fire a", { now: "2027-03-01T20:00Z" });
  expect([one.outcome, two, three, three.exit]).toEqual(["committed", one, one, 0]);
  expect(rig.requests).toHaveLength(1);
  expect(rig.state("log.md")).toBe("2027-03-01 fine\n");
});

test("after three days off each lost slot is missed, and can be run by hand once", async () => {
  const rig = await served(() => FINE, { "jobs/a.yaml": logger() });
  const now = "2027-03-04T12:00Z";
  await rig.json("fire a", IN_WINDOW);
  const run = await rig.json("fire a", { now });
  expect([run.outcome, run.exit, rig.requests.length]).toEqual(["missed", 3, 1]);

  const late = await rig.json("run a --slot 2027-03-03T07:00", { now });
  expect(await rig.json("run a --slot 2027-03-03T07:00", { now })).toEqual(late);
  expect(rig.state("log.md")).toBe("2027-03-01 fine\n2027-03-03 fine\n");
  expect(await outcomes(rig, "a", now)).toEqual([
    "a/2027-03-01T0700+0000 committed",
    "a/2027-03-02T0700+0000 missed",
    "a/2027-03-03T0700+0000 committed",
    "a/2027-03-04T0700+0000 missed",
  ]);
});

test("slots count from the first firing, and anew from a change of schedule", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(STAMP) });
  await rig.json("fire a", { now: "2027-03-01T12:00Z" });
  rig.write({ "jobs/a.yaml": job(STAMP, { schedule: "0 * * * *" }) });
  const now = "2027-03-01T18:00Z";
  await rig.json("fire a", { now });
  expect(await outcomes(rig, "a", now)).toEqual(["a/2027-03-01T1800+0000 committed"]);
});

test.each([
  ["30 2 * * *", "2027-03-14", "2027-03-14T03:00:00-04:00"],
  ["30 1 * * *", "2027-03-14", "2027-03-14T01:30:00-05:00"],
  ["30 2 * * *", "2027-11-07", "2027-11-07T02:30:00-05:00"],
  ["30 1 * * *", "2027-11-07", "2027-11-07T01:30:00-04:00"],
])("%s in New York runs once on %s", async (schedule, date, slot) => {
  const settings = { schedule, timezone: "America/New_York", window: "4h" };
  const rig = makeRig({ "jobs/a.yaml": job(STAMP, settings) });
  for (const time of ["05:30", "06:30", "07:00", "07:30", "08:30"]) {
    await rig.json("fire a", { now: `${date}T${time}Z` });
  }
  expect(rig.state("log.md")).toBe(`${slot}\n`);
});

test.each([
  ["tomorrow", "is not a time"],
  ["2027-02-28T07:01", "The nearest are 2027-02-28T07:00:00+00:00 and 2027-03-01T07:00:00+00:00"],
  ["2027-03-02T07:00", "has not come yet"],
])("--slot %s is refused", async (slot, words) => {
  const rig = makeRig({ "jobs/a.yaml": job(STAMP) });
  const { stderr, exitCode } = await rig.cli(`run a --slot ${slot}`, IN_WINDOW);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(words)]);
});

test("a run by hand does not use up the slot", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(STAMP) });
  expect((await rig.json("run a", IN_WINDOW)).id).toMatch(/^a\/2027-03-01T0700\+0000-\w+$/);
  await rig.json("fire a", IN_WINDOW);
  expect(rig.state("log.md")?.trim().split("\n")).toHaveLength(2);
});

test("a disabled job is skipped, and one with no schedule cannot be fired", async () => {
  const rig = makeRig({
    "jobs/off.yaml": job(STAMP, { enabled: false }),
    "jobs/manual.yaml": job(STAMP, { schedule: undefined }),
  });
  expect((await rig.json("fire off", IN_WINDOW)).outcome).toBe("skipped");
  expect((await rig.json("fire manual", IN_WINDOW)).exit).toBe(2);
  expect(rig.state("log.md")).toBeUndefined();
});
