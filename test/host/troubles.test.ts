import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { job } from "../engine/support.ts";
import { httpError } from "../support/model-server.ts";
import { rigYaml, writeFiles } from "../support/rig.ts";
import { at, talkingRig } from "../support/talking-rig.ts";

const alerting = { alerts: "ops" };
const needy = job([{ read: { path: "needed" } }]);
const saying = (text: string, to = "ops") => job([{ send: { to, text } }]);
const FAILING = expect.stringContaining("a is failing");

test.each(["jobs/a.json", "outbox/000000000-00000.json", "waiting/a@2027-02-01T07:00Z.json"])(
  "a damaged %s stops no other job, and is told once",
  async (path) => {
    const jobs = { "jobs/a.yaml": job([{ done: "ok" }]), "jobs/b.yaml": saying("hello") };
    const rig = await talkingRig(jobs, alerting);
    await rig.cli("sweep", at("01T06:00"));
    writeFiles(rig.root, { [path]: "{" });
    const swept = await rig.cli("sweep", at("01T07:02"));
    await rig.cli("sweep", at("01T07:07"));
    expect(rig.heard()).toEqual(["hello", expect.stringContaining(`${path} is damaged`)]);
    expect(swept.exitCode).toBe(1);
    expect(swept.stdout + swept.stderr).toContain(`${path} is damaged`);
  },
);

test("a job whose file cannot be read is told of, and has not recovered", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": needy }, alerting);
  await rig.cli("sweep", at("01T07:02"));
  rig.write({ "jobs/a.yaml": "schedule: [" });
  for (const time of ["01T07:07", "01T07:12"]) await rig.cli("sweep", at(time));
  expect(rig.heard()).toEqual([
    FAILING,
    expect.stringMatching(/^[^\n]*invalid.*jobs\/a.yaml[^\n]*$/),
  ]);
});

test("a failing job does not recover by being paused or disabled", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": needy }, alerting);
  await rig.cli("sweep", at("01T07:02"));
  await rig.cli("pause a");
  await rig.cli("sweep", at("02T07:02"));
  rig.write({ "jobs/a.yaml": { ...needy, enabled: false } });
  await rig.cli("sweep", at("02T07:07"));
  expect(rig.heard()).toEqual([FAILING]);
});

test("approving an old run does not hide a later failure", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": job([{ approve: { message: "Go?" } }]) });
  await rig.cli("fire a", at("01T07:00"));
  rig.write({
    "jobs/a.yaml": job([{ read: { path: "needed" } }, { approve: { message: "Go?" } }]),
  });
  await rig.cli("fire a", at("02T07:00"));
  rig.edit({ needed: "here" });
  expect((await rig.json("approve a", at("02T07:05"))).outcome).toBe("committed");
  const { problems } = await rig.json("status", at("02T07:06"));
  expect(problems).toContainEqual(expect.stringMatching(/2027-03-02\S* failed/));
});

test("an approval commits no other change, even one that would ask for none", async () => {
  const writing = (text: string) => ({ write: { path: "post", text } });
  const rig = await talkingRig({
    "jobs/a.yaml": job([writing("shown"), { approve: { message: "Go?" } }]),
  });
  await rig.cli("fire a", at("01T07:00"));
  rig.write({ "jobs/a.yaml": job([writing("never shown")]) });
  expect((await rig.json("approve a", at("01T07:05"))).outcome).toBe("waiting");
  expect(rig.state("post")).toBeUndefined();
  expect((await rig.json("approve a", at("01T07:06"))).outcome).toBe("committed");
});

test("a message given up on one channel does not hide the losses of another", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": saying("x", "one") });
  const hook = { type: "webhook", url: { secret: "HOOK" } };
  const channels = { ops: hook, one: hook, two: hook };
  rig.write({ "rig.yaml": rigYaml(undefined, { channels, ...alerting }) });
  rig.scripts.hook = ({ body }) => httpError(body.text === "x" ? 404 : 200, "");
  await rig.cli("sweep", at("01T07:02"));
  rig.write({ "jobs/b.yaml": saying("x", "two") });
  await rig.cli("sweep", at("01T07:07"));
  expect(rig.heard().filter((text) => text !== "x")).toEqual([
    expect.stringContaining("A message to one was given up"),
    expect.stringContaining("A message to two was given up"),
  ]);
});

test("an issue that is given up has its own alert, though its job is failing", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": needy }, alerting);
  await rig.cli("sweep", at("01T07:02"));
  const claims = { 7: { label: "agent", failures: 3, told: "a/2027-03-01T07:00Z" } };
  const path = `claims/${encodeURIComponent("https://forge.example/me/app")}.json`;
  writeFiles(rig.root, { [path]: JSON.stringify(claims) });
  for (const time of ["01T07:07", "01T07:12"]) await rig.cli("sweep", at(time));
  expect(rig.heard()).toEqual([FAILING, expect.stringContaining("me/app#7 after 3 failed runs")]);
});

test("the marker of a process that died after its commit is cleared", async () => {
  const rig = await talkingRig({ "jobs/a.yaml": needy });
  const { id } = await rig.json("fire a", at("01T07:00"));
  writeFiles(rig.root, { [`open/${id.replace("/", "@")}@00`]: "" });
  await rig.cli("sweep", at("01T07:02"));
  expect(readdirSync(join(rig.root, "open"))).toEqual([]);
});
