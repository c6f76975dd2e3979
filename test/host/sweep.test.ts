import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { makeRig } from "../support/rig.ts";

const logging = (more: object = {}) => ({
  schedule: "0 7 * * *",
  files: { write: ["log"] },
  steps: [{ append: { path: "log", text: "{{job}} {{date}}\n" } }],
  ...more,
});
const at = (time: string) => ({ now: `2027-03-${time}:00Z` });

test("it starts what never started, once, and in the order of after", async () => {
  const rig = makeRig({ "jobs/a.yaml": logging({ after: ["b"] }), "jobs/b.yaml": logging() });
  const swept = await rig.json("sweep", at("01T07:20"));
  expect(swept.started).toEqual(["b", "a"]);
  expect(existsSync(swept.report)).toBe(true);
  expect((await rig.json("sweep", at("01T07:25"))).started).toEqual([]);
  expect(rig.state("log")).toBe("b 2027-03-01\na 2027-03-01\n");
});

test("it records missed slots, and runs none of them late", async () => {
  const rig = makeRig({ "jobs/a.yaml": logging() });
  await rig.cli("sweep", at("01T06:00"));
  expect(await rig.json("sweep", at("03T09:00"))).toMatchObject({ missed: 3, started: [] });
  expect(rig.state("log")).toBeUndefined();
});

test("it starts a blocked run only once that can go on", async () => {
  const rig = makeRig({
    "jobs/a.yaml": logging({ after: ["b"] }),
    "jobs/b.yaml": logging({ schedule: undefined }),
  });
  expect((await rig.json("fire a", at("01T07:00"))).outcome).toBe("blocked");
  expect((await rig.json("sweep", at("01T07:02"))).started).toEqual([]);
  await rig.cli("run b", at("01T07:04"));
  expect((await rig.json("sweep", at("01T07:07"))).started).toEqual(["a"]);
});

test("a broken job stops no other", async () => {
  const rig = makeRig({
    "jobs/a.yaml": logging({ steps: [{ rite: {} }] }),
    "jobs/b.yaml": logging(),
  });
  expect((await rig.json("sweep", at("01T07:02"))).started).toEqual(["b"]);
});

test("a paused job's slots are skipped until it is resumed", async () => {
  const rig = makeRig({ "jobs/a.yaml": logging() });
  await rig.cli("pause a");
  const skipped = await rig.json("fire a", at("01T07:00"));
  expect([skipped.outcome, skipped.reason, skipped.exit]).toEqual([
    "skipped",
    "the job is paused",
    0,
  ]);
  expect((await rig.json("status", at("01T08:00"))).jobs[0].paused).toBe(true);
  await rig.cli("resume a");
  await rig.cli("fire a", at("02T07:00"));
  expect(rig.state("log")).toBe("a 2027-03-02\n");
});

test("under a unit, every line carries its own priority", async () => {
  const rig = makeRig({ "jobs/a.yaml": logging({ steps: [{ fail: "no\n<6>fine" }] }) });
  const { stdout } = await rig.cli("fire a", {
    ...at("01T07:00"),
    env: { CRONRIG_LOG: "journal" },
  });
  expect(stdout.split("\n").map((line) => line.slice(0, 3))).toEqual(["<3>", "<3>"]);
});
