import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { httpError, type ScriptedReply } from "../support/model-server.ts";
import { ask, FINE, IN_WINDOW, job, logger, served, SILENCE, stateOf } from "./support.ts";

const QUICK = { retry: { attempts: 2, backoff: "10ms" } };

function refusal(status: number, more: object = {}, headers: Record<string, string> = {}) {
  return httpError(status, { error: { message: "the provider's words", ...more } }, headers);
}

test.each([
  ["a bad request", refusal(400), 1],
  ["a bad key", refusal(401), 1],
  ["no credit", refusal(429, { code: "insufficient_quota", type: "insufficient_quota" }), 1],
  ["a rate limit", refusal(429), 2],
  ["a server error", refusal(503), 2],
  ["a server error inside a 200", refusal(200, { code: 502 }), 2],
])("%s is quoted, and retried only if it may pass", async (_, reply, attempts) => {
  const rig = await served(() => reply, { "jobs/a.yaml": logger(QUICK) });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", attempts, files: [] });
  expect(run.reason).toContain("the provider's words");
  expect(rig.requests).toHaveLength(attempts);
});

test("a retry reuses earlier answers, and stages nothing twice", async () => {
  const line = { append: { path: "log.md", text: "once\n" } };
  const hangUp: ScriptedReply = (response) => response.destroy();
  const rig = await served((_, index) => (index === 1 ? hangUp : FINE), {
    "jobs/a.yaml": job([ask("first"), line, ask("second")], QUICK),
  });
  expect(await rig.json("fire a", IN_WINDOW)).toMatchObject({ outcome: "committed", attempts: 2 });
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
  expect(rig.state("log.md")).toBe("once\n");
});

test("Retry-After is waited out, and the date stays the slot's past midnight", async () => {
  const times: number[] = [];
  const rig = await served(
    () => (times.push(Date.now()) === 1 ? refusal(429, {}, { "retry-after": "1" }) : FINE),
    { "jobs/a.yaml": logger({ ...QUICK, schedule: "30 23 * * *", timezone: "America/New_York" }) },
  );
  const run = await rig.json("fire a", { now: "2027-03-01T23:59:59-05:00" });
  expect(run).toMatchObject({ id: "a/2027-03-01T2330-0500", outcome: "committed", attempts: 2 });
  expect(times[1] - times[0]).toBeGreaterThan(990);
  expect(rig.state("log.md")).toBe("2027-03-01 fine\n");
});

test.each([
  ["Retry-After", refusal(429, {}, { "retry-after": "7200" }), IN_WINDOW.now],
  ["the backoff", refusal(503), "2027-03-01T07:59:50Z"],
])("the run fails at once if %s would pass the window", async (_, reply, now) => {
  const rig = await served(() => reply, { "jobs/a.yaml": logger() });
  const run = await rig.json("fire a", { now });
  expect(run).toMatchObject({ outcome: "failed", attempts: 1 });
  expect(run.reason).toMatch(/the provider's words.*would not fit the window/);
});

test("a process that sleeps through the end of its window tries no more", async () => {
  const rig = await served(() => refusal(503), {
    "jobs/a.yaml": logger({ window: "3s", retry: { attempts: 2, backoff: "1s" } }),
  });
  const child = rig.cli("fire a --json", { now: "2027-03-01T07:00:00Z" });
  await rig.asked(1);
  await delay(400);
  child.kill("SIGSTOP");
  await delay(2700);
  child.kill("SIGCONT");
  expect(JSON.parse((await child).stdout)).toMatchObject({ outcome: "failed", attempts: 1 });
  expect(rig.requests).toHaveLength(1);
});

function endless(chunk: string, everyMs: number): ScriptedReply {
  return (response) => {
    response.writeHead(200, { "content-type": "application/json" });
    const timer = setInterval(() => response.write(chunk), everyMs);
    response.on("close", () => clearInterval(timer));
  };
}

test.each([
  ["silence", SILENCE],
  ["a reply that drips", endless(" ", 20)],
])("%s meets the timeout, and is retried", async (_, reply) => {
  const rig = await served(() => reply, { "jobs/a.yaml": logger({ ...QUICK, timeout: "300ms" }) });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", attempts: 2 });
  expect(run.reason).toMatch(/^first: .*timeout of 300ms/);
  expect(stateOf(rig)).toEqual({});
});

test("a flood is cut off at the size limit", async () => {
  const rig = await served(() => endless("x".repeat(2 ** 20), 1), { "jobs/a.yaml": logger(QUICK) });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", reason: expect.stringContaining("8 MiB") });
});
