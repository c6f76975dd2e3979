import { expect, test } from "vitest";
import { SAYING } from "../support/rig.ts";
import { at, talkingRig } from "../support/talking-rig.ts";

const daily = (...steps: object[]) => ({ schedule: "0 7 * * *", files: { read: ["*"] }, steps });
const alerting = { alerts: "ops" };

test("one alert when a job starts failing, and one when it recovers", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": daily({ read: { path: "needed" } }) }, alerting);
  for (const time of ["01T07:02", "01T07:07", "02T07:02"]) await rig.cli("sweep", at(time));
  rig.edit({ needed: "here" });
  for (const time of ["03T07:02", "03T07:07"]) await rig.cli("sweep", at(time));
  expect(rig.heard()).toEqual([
    expect.stringMatching(/^cronrig test: a is failing: .*needed does not exist/),
    "cronrig test: a has recovered.",
  ]);
});

test("an outage gets one summary, even if a timer has already caught up", async () => {
  const fine = daily({ done: "ok" });
  const rig = await talkingRig({ "jobs/a.yaml": fine, "jobs/b.yaml": fine }, alerting);
  await rig.cli("sweep", at("01T06:00"));
  await rig.cli("fire a", at("04T07:00"));
  for (const time of ["04T07:02", "04T07:07"]) await rig.cli("sweep", at(time));
  expect(rig.heard()).toEqual(["cronrig test:\n- a missed 3 slots.\n- b missed 3 slots."]);
});

test("a spent budget is one alert, however many jobs it stops", async () => {
  const asking = daily({ ask: { text: "x", schema: SAYING } });
  const more = { ...alerting, budget: { tokens_per_day: 1 } };
  const rig = await talkingRig({ "jobs/a.yaml": asking, "jobs/b.yaml": asking }, more);
  await rig.cli("sweep", at("01T07:02"));
  expect(rig.heard()).toEqual([expect.stringMatching(/^cronrig test: The budget is spent[^\n]*$/)]);
});

test("a waiting run is announced once", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": daily({ approve: { message: "Go?" } }) }, alerting);
  for (const time of ["01T07:02", "01T07:07"]) await rig.cli("sweep", at(time));
  await rig.cli("approve a", at("01T07:08"));
  await rig.cli("sweep", at("01T07:12"));
  expect(rig.heard()).toEqual([expect.stringContaining("is waiting for approval: Go?")]);
});

test("every sweep pings the heartbeat", async () => {
  const rig = await talkingRig({}, { heartbeat: { secret: "HOOK" } });
  await rig.cli("sweep");
  await rig.cli("sweep");
  expect(rig.hook.requests).toHaveLength(2);
});

test("a run with a warning is announced with that, and not with its own last words", async () => {
  const loop = { each: { items: [1], optional: true, steps: [{ fail: "down" }] } };
  const rig = await talkingRig({ "jobs/a.yaml": daily(loop, { skip: "nothing new" }) }, alerting);
  await rig.cli("sweep", at("01T07:02"));
  expect(rig.heard()).toEqual([expect.stringMatching(/a is failing: .*every item failed.*down/)]);
});

test("a slip in a step is announced before its slot is missed", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": daily({ done: "{{nope}}" }) }, alerting);
  for (const time of ["01T06:00", "01T06:05"]) await rig.cli("sweep", at(time));
  rig.write({ "jobs/a.yaml": daily({ done: "ok" }) });
  await rig.cli("sweep", at("01T06:10"));
  expect(rig.heard()).toEqual([
    expect.stringMatching(/A job is invalid.*nope/),
    "cronrig test: jobs/a.yaml is valid again.",
  ]);
});

test("a failed backup is announced once", async () => {
  const backup = { repository: "/no/such/repository", password: "PASSWORD" };
  const rig = await talkingRig({}, { ...alerting, backup });
  await rig.cli("sweep", at("01T03:00"));
  expect((await rig.cli("backup", at("01T04:00"))).exitCode).toBe(1);
  for (const time of ["01T04:02", "01T04:07"]) await rig.cli("sweep", at(time));
  expect(rig.heard()).toEqual([expect.stringMatching(/Backups: .*PASSWORD is not set/)]);
});
