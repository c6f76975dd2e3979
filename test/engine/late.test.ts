import { expect, test } from "vitest";
import { makeRig } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";
import { job } from "./support.ts";

const logDate = { append: { path: "log", text: "{{date}}\n" } };

test.each([[[]], [["run a"]], [["run a --slot 2027-03-02T07:00", "run a"]]])(
  "making up an older slot does not hide a newer failure, after %j failed too",
  async (tries) => {
    const rig = makeRig({ "jobs/a.yaml": job([{ read: { path: "{{date}}" } }]) });
    for (const time of ["01T07:00", "03T07:00"]) await rig.cli("fire a", at(time));
    for (const line of tries) expect((await rig.json(line, at("03T08:00"))).outcome).toBe("failed");
    rig.edit({ "2027-03-02": "here" });
    const late = await rig.json("run a --slot 2027-03-02T07:00", at("03T09:00"));
    expect(late.outcome).toBe("committed");
    expect((await rig.json("status", at("03T09:01"))).problems).toEqual([
      expect.stringContaining("a/2027-03-03T0700+0000 failed"),
    ]);
  },
);

test("making up a slot mends the tries by hand that failed as it did", async () => {
  const rig = makeRig({ "jobs/a.yaml": job([{ read: { path: "needed" } }]) });
  await rig.cli("fire a", at("01T07:00"));
  await rig.cli("run a", at("01T09:00"));
  rig.edit({ needed: "here" });
  await rig.cli("run a --slot 2027-03-01T07:00", at("01T09:05"));
  expect((await rig.json("status", at("01T09:06"))).problems).toEqual([]);
});

test("slots that a pause skipped can be made up by hand, and only once", async () => {
  const rig = makeRig({
    "jobs/a.yaml": job([logDate]),
    "jobs/b.yaml": job([logDate], { after: ["a"] }),
  });
  const late = async (name: string) =>
    (await rig.json(`run ${name} --slot 2027-03-01T07:00`, at("02T06:00"))).outcome;
  await rig.cli("pause a", at("01T06:00"));
  for (const name of ["a", "b"]) await rig.cli(`fire ${name}`, at("01T07:00"));
  await rig.cli("resume a", at("01T07:10"));
  expect((await rig.json("fire a", at("01T07:11"))).outcome).toBe("skipped");
  expect(await late("b")).toBe("skipped");
  for (const name of ["a", "b", "a"]) expect(await late(name)).toBe("committed");
  expect(rig.state("log")).toBe("2027-03-01\n2027-03-01\n");
});

test("a run by hand that skips also skips what comes after it", async () => {
  const rig = makeRig({
    "jobs/a.yaml": { steps: [{ skip: "nothing" }] },
    "jobs/b.yaml": job([logDate], { after: ["a"] }),
  });
  expect((await rig.json("fire b", at("01T07:00"))).outcome).toBe("blocked");
  const { id } = await rig.json("run a", at("01T07:05"));
  expect(await rig.json("fire b", at("01T07:06"))).toMatchObject({
    outcome: "skipped",
    reason: `${id} was skipped`,
  });
});
