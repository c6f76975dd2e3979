import { expect, test } from "vitest";
import { SAYING } from "../support/rig.ts";
import { at, talkingRig } from "../support/talking-rig.ts";

const ID = "a/2027-03-01T0700+0000";

async function waitingRig() {
  const steps = [
    { approve: { message: "Post it?", expires: "2d" } },
    { id: "topic", read: { path: "topic" } },
    { id: "said", ask: { text: "{{topic.text}}", schema: SAYING } },
    { write: { path: "post", text: "{{said.text}}\n" } },
    { send: { to: "ops", text: "{{said.text}}" } },
  ];
  const job = { schedule: "0 7 1 * *", files: { read: ["topic"], write: ["post"] }, steps };
  const rig = await talkingRig({ "jobs/a.yaml": job, "seeds/topic": "tides" });
  const fired = await rig.json("fire a", { ...at("01T07:00"), input: "yes\n" });
  expect([fired.outcome, fired.exit, rig.state("post"), rig.heard()]).toEqual([
    "waiting",
    4,
    undefined,
    [],
  ]);
  return rig;
}

test("the run waits past its window, shows the change, and commits once approved", async () => {
  const rig = await waitingRig();
  await rig.cli("sweep", at("01T12:00"));
  expect((await rig.json("fire a", at("01T12:01"))).exit).toBe(4);
  const { stdout } = await rig.cli(`show ${ID}`);
  expect(stdout).toMatch(/\+tides\n[^]*message to ops\n│ tides\nPost it\?/);

  expect(await rig.json(`approve ${ID}`, at("02T12:00"))).toMatchObject({
    outcome: "committed",
    files: ["post"],
  });
  await rig.cli(`approve ${ID}`, at("02T12:01"));
  expect([rig.state("post"), rig.heard(), rig.model.requests.length]).toEqual([
    "tides\n",
    ["tides"],
    1,
  ]);
  expect((await rig.json("status", at("02T12:02"))).ok).toBe(true);
});

test.each([
  ["what it read", { topic: "storms" }, "storms\n"],
  ["what it would replace", { post: "by hand\n" }, "tides\n"],
])("a change to %s needs a new approval", async (_, edit, final) => {
  const rig = await waitingRig();
  rig.edit(edit);
  const again = await rig.json(`approve ${ID}`, at("01T08:00"));
  expect([again.exit, rig.heard()]).toEqual([4, []]);
  expect(again.reason).toContain("no longer the one approved");
  await rig.cli("approve a", at("01T08:01"));
  expect(rig.state("post")).toBe(final);
});

test.each([
  ["denied", `deny ${ID}`, "01T08:00"],
  ["in time", "sweep", "03T07:05"],
  ["in time", `approve ${ID}`, "03T07:05"],
])("nothing is committed: %s, by %s", async (words, command, time) => {
  const rig = await waitingRig();
  expect((await rig.cli(command, at(time))).exitCode).toBe(0);
  const run = await rig.json(`approve ${ID}`, at(time));
  expect([run.outcome, rig.state("post"), rig.heard()]).toEqual(["skipped", undefined, []]);
  expect(run.reason).toContain(words);
});

test("with no terminal, a piped yes approves nothing", async () => {
  const rig = await waitingRig();
  const { exitCode, stdout } = await rig.cli("run a", { ...at("01T09:00"), input: "y\n" });
  expect([exitCode, rig.state("post")]).toEqual([4, undefined]);
  expect(stdout).toContain("cronrig approve a/2027-03-01T0900");
});

test("approving from a shell that lacks a secret leaves the run waiting", async () => {
  const rig = await waitingRig();
  await rig.cli("secret remove HOOK");
  expect((await rig.cli("approve a", at("01T08:00"))).stderr).toContain("HOOK is not set");
  await rig.cli("secret set HOOK", { input: rig.hook.url });
  expect((await rig.json("approve a", at("01T08:01"))).outcome).toBe("committed");
  expect([rig.heard(), rig.model.requests.length]).toEqual([["tides"], 1]);
});
