import { expect, test } from "vitest";
import { makeRig } from "../support/rig.ts";
import { IN_WINDOW, job } from "./support.ts";

const DONE = [{ done: "nothing to do" }];

function pair(first: object, after: unknown = "first", more: object = {}) {
  const rig = makeRig({
    "jobs/first.yaml": job(DONE, { ...first, ...more }),
    "jobs/second.yaml": job(DONE, { after: [after], ...more }),
  });
  return async (line: string, now = IN_WINDOW.now) => (await rig.json(line, { now })).outcome;
}

test("a run is blocked until the one before it commits, and for good once its window ends", async () => {
  const outcome = pair({});
  expect(await outcome("fire second")).toBe("blocked");
  await outcome("fire first");
  expect(await outcome("fire second")).toBe("committed");

  expect(await outcome("fire second", "2027-03-02T07:00Z")).toBe("blocked");
  expect(await outcome("run first --slot 2027-03-02T07:00", "2027-03-02T09:00Z")).toBe("committed");
  expect(await outcome("fire second", "2027-03-02T09:01Z")).toBe("blocked");
  expect(await outcome("run second --slot 2027-03-02T07:00", "2027-03-02T09:02Z")).toBe(
    "committed",
  );
});

test.each([
  ["skip", "skipped"],
  ["fail", "blocked"],
])("after a %s, the next job is %s", async (kind, expected) => {
  const outcome = pair({ steps: [{ [kind]: "not today" }] });
  await outcome("fire first");
  expect(await outcome("fire second")).toBe(expected);
});

test.each([
  [false, "committed"],
  [true, "blocked"],
])("with same_date %s, last night's run leaves it %s", async (sameDate, expected) => {
  const outcome = pair({ schedule: "0 23 * * *" }, { job: "first", same_date: sameDate });
  await outcome("fire first", "2027-02-28T23:00Z");
  expect(await outcome("fire second")).toBe(expected);
});

test.each([false, true])(
  "a run by hand counts only from the slot on (same_date %s)",
  async (same) => {
    const outcome = pair({ schedule: "0 6 * * *" }, { job: "first", same_date: same });
    await outcome("run first", "2027-03-01T05:00Z");
    expect(await outcome("fire second")).toBe("blocked");
    await outcome("run first", "2027-03-01T07:10Z");
    expect(await outcome("fire second", "2027-03-01T07:20Z")).toBe("committed");
  },
);

test("a variant comes after the same variant", async () => {
  const outcome = pair({}, "first", { variants: { a: {}, b: {} } });
  await outcome("fire first.a");
  expect(await outcome("fire second.a")).toBe("committed");
  expect(await outcome("fire second.b")).toBe("blocked");
});
