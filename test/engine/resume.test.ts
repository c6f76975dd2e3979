import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { httpError } from "../support/model-server.ts";
import {
  ageLocks,
  ask,
  FINE,
  IN_WINDOW,
  job,
  logger,
  outcomes,
  served,
  SILENCE,
  stateOf,
} from "./support.ts";

const ID = "a/2027-03-01T0700+0000";
const JOURNAL = "runs/a/2027-03-01/0700+0000.1.jsonl";
const STEPS = [ask("first"), { append: { path: "log.md", text: "once\n" } }, ask("second")];

/** A rig whose run got the signal while it waited for its second answer. */
async function interrupted(signal: NodeJS.Signals, line = "fire a", settings: object = {}) {
  const rig = await served((_, index) => (index === 1 ? SILENCE : FINE), {
    "jobs/a.yaml": job(STEPS, settings),
  });
  const child = rig.cli(line, IN_WINDOW);
  await rig.asked(2);
  child.kill(signal);
  const { exitCode } = await child;
  expect(stateOf(rig)).toEqual({});
  return { ...rig, exitCode };
}

test("after SIGKILL between two answers, firing again pays only for the second", async () => {
  const rig = await interrupted("SIGKILL");
  expect(await rig.json("fire a", IN_WINDOW)).toMatchObject({ outcome: "committed", attempts: 2 });
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
  expect(rig.state("log.md")).toBe("once\n");
});

test("a job that keeps being killed uses up its attempts", async () => {
  const rig = await interrupted("SIGKILL", "fire a", { retry: { attempts: 1 } });
  ageLocks(rig);
  expect(await rig.json("fire a", IN_WINDOW)).toMatchObject({ outcome: "failed", attempts: 1 });
  expect(rig.requests).toHaveLength(2);
});

test("SIGTERM leaves the run open and the job free, and costs no attempt", async () => {
  const rig = await interrupted("SIGTERM", "fire a", { retry: { attempts: 1 } });
  expect(rig.exitCode).toBe(143);
  expect(await outcomes(rig, "a", IN_WINDOW.now)).toEqual([`${ID} interrupted`]);
  expect(await rig.json("run a", IN_WINDOW)).toMatchObject({ id: ID, outcome: "committed" });
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
});

/** A rig whose run got SIGTERM while it waited ten minutes to retry. */
async function interruptedWaiting(headers: Record<string, string>, backoff: string) {
  const limited = httpError(429, { error: { message: "slow down" } }, headers);
  const rig = await served((_, index) => (index === 0 ? limited : FINE), {
    "jobs/a.yaml": logger({ retry: { backoff } }),
  });
  const child = rig.cli("fire a", IN_WINDOW);
  const journal = () => readFileSync(join(rig.root, JOURNAL), "utf8");
  await rig.asked(1);
  await expect.poll(journal, { timeout: 30_000 }).toContain("slow down");
  child.kill("SIGTERM");
  expect((await child).exitCode).toBe(143);
  return rig;
}

test("Retry-After still holds for the process that resumes the run", async () => {
  const rig = await interruptedWaiting({ "retry-after": "600" }, "1s");
  const startMs = Date.now();
  const run = await rig.json("fire a", { now: "2027-03-01T07:10:29Z" });
  expect(run).toMatchObject({ outcome: "committed", attempts: 2 });
  expect(Date.now() - startMs).toBeGreaterThan(990);
});

test("a backoff is not waited out again", async () => {
  const rig = await interruptedWaiting({}, "10m");
  expect(await rig.json("run a", IN_WINDOW)).toMatchObject({ id: ID, outcome: "committed" });
});

test("a run by hand is resumed by hand, with its own date", async () => {
  const rig = await interrupted("SIGINT", "run a");
  const run = await rig.json("run a", { now: "2027-03-02T12:00Z" });
  expect(run).toMatchObject({ outcome: "committed", slot: expect.stringMatching(/^2027-03-01/) });
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
});

test("a slot that is not resumed in time is missed, and keeps its answers", async () => {
  const rig = await interrupted("SIGTERM");
  const later = { now: "2027-03-01T09:00Z" };
  expect(await rig.json("fire a", later)).toMatchObject({
    outcome: "missed",
    usage: { input: 10 },
  });
  expect((await rig.json(`run a --slot ${ID}`, later)).outcome).toBe("committed");
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
});

test("an edited prompt is asked anew", async () => {
  const rig = await interrupted("SIGTERM");
  rig.write({ "jobs/a.yaml": job([ask("first", { text: "edited" }), ask("second")]) });
  await rig.json("fire a", IN_WINDOW);
  expect(rig.prompts().slice(2)).toEqual(["edited", "second"]);
});

test.each([
  ["a torn last line is dropped", (text: string) => `${text}{"sum":"12`, null, 3],
  [
    "damage elsewhere stops the run",
    (text: string) => text.replace("attempt", "attempd"),
    expect.stringContaining(`${JOURNAL}:1 is damaged`),
    2,
  ],
])("in a journal, %s", async (_, spoil, reason, calls) => {
  const rig = await interrupted("SIGTERM");
  const path = join(rig.root, JOURNAL);
  writeFileSync(path, spoil(readFileSync(path, "utf8")));
  expect(await rig.json("fire a", IN_WINDOW)).toMatchObject({
    reason,
    usage: { input: calls * 10 - 10 },
  });
  expect(rig.requests).toHaveLength(calls);
});
