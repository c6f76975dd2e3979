import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { answer, httpError, says } from "../support/model-server.ts";
import { rigYaml } from "../support/rig.ts";
import { ask, filesIn, FINE, IN_WINDOW, job, logger, served, stateOf } from "./support.ts";

test("a valid answer is committed, with its usage and cost", async () => {
  const rig = await served(() => FINE, { "jobs/a.yaml": logger() });
  const model = { ...rigYaml(rig.url).models.default, price: { input: 1000, output: 2000 } };
  rig.write({ "rig.yaml": rigYaml(rig.url, { models: { default: model } }) });
  expect(await rig.json("fire a", IN_WINDOW)).toEqual({
    id: "a/2027-03-01T0700+0000",
    job: "a",
    slot: "2027-03-01T07:00:00+00:00",
    outcome: "committed",
    reason: null,
    attempts: 1,
    usage: { input: 10, output: 5, cost: 0.02 },
    files: ["log.md"],
  });
  expect(stateOf(rig)).toEqual({ "log.md": "2027-03-01 fine\n" });
});

test.each([
  ["prose", says("Certainly here goes"), 3, "Certainly here goes"],
  ["an empty answer", says(""), 3, "empty"],
  ["a wrong type", answer({ text: 987654 }), 3, "987654"],
  ["a cut-off answer", says('{"text": "halfway', { finish: "length" }), 1, "halfway"],
  ["a cut-off answer that parses", answer({ text: "whole" }, { finish: "length" }), 1, "whole"],
])("%s commits nothing and is kept for the report", async (_, reply, calls, kept) => {
  const early = { write: { path: "early.md", text: "staged" } };
  const rig = await served(() => reply, { "jobs/a.yaml": job([early, ask("first")]) });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", attempts: 1, files: [] });
  expect([run.exit, run.usage.input, rig.requests.length]).toEqual([1, 10 * calls, calls]);
  expect(stateOf(rig)).toEqual({});
  const { path } = await rig.json("report", IN_WINDOW);
  expect(readFileSync(path, "utf8")).toContain(kept);
});

test("a repair shows the model its answer and the schema's errors", async () => {
  const rig = await served((_, index) => (index === 0 ? answer({ text: 1 }) : FINE), {
    "jobs/a.yaml": logger(),
  });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "committed", attempts: 1, usage: { input: 20 } });
  expect(rig.requests[1].body.messages.slice(-3)).toMatchObject([
    { role: "user", content: "first" },
    { role: "assistant", content: '{"text":1}' },
    { role: "user", content: expect.stringMatching(/text.*(string|text)/) },
  ]);
});

test("a failed slot is left by fire, and run --slot asks only what failed", async () => {
  const rig = await served((_, index) => (index === 1 ? says("no") : FINE), {
    "jobs/a.yaml": job([ask("first"), ask("second", { repairs: 0 })]),
  });
  const failed = await rig.json("fire a", IN_WINDOW);
  expect(failed.reason).toMatch(/^second: no valid answer in 1 try/);
  expect(await rig.json("fire a", IN_WINDOW)).toEqual(failed);
  const late = await rig.json(`run a --slot ${failed.id}`, { now: "2027-03-01T12:00Z" });
  expect(late).toMatchObject({ id: failed.id, outcome: "committed", attempts: 2 });
  expect(rig.prompts()).toEqual(["first", "second", "second"]);
});

test("state text reaches the model byte for byte", async () => {
  const text = `it's "a" < b {{date}} &amp; \\n $& e\u0301\r\n\t `;
  const steps = [{ id: "note", read: { path: "note.md" } }, ask("q", { text: "[{{note.text}}]" })];
  const rig = await served(() => FINE, { "jobs/a.yaml": job(steps), "seeds/note.md": text });
  await rig.json("run a");
  expect(rig.prompts()).toEqual([`[${text}]`]);
});

const KEY = "sk-test-5f1d0c9a7be34402";

async function keyed(script: Parameters<typeof served>[0], steps: object[]) {
  const rig = await served(script, { "jobs/a.yaml": job(steps) });
  const open = rigYaml(rig.url).models.default;
  const models = { open, default: { ...open, key: "MODEL_KEY" } };
  rig.write({ "rig.yaml": rigYaml(rig.url, { models }) });
  return rig;
}

test("a missing key fails the run before any step has paid", async () => {
  const rig = await keyed(() => FINE, [ask("first", { model: "open" }), ask("second")]);
  const run = await rig.json("run a");
  expect(run).toMatchObject({ outcome: "failed", attempts: 1 });
  expect(run.reason).toContain("cronrig secret set MODEL_KEY");
  expect(rig.requests).toEqual([]);
});

test.each([
  ["an error", httpError(401, { error: { message: `bad key ${KEY}` } })],
  ["prose", says(`your key is ${KEY}`)],
  ["a valid answer", answer({ text: KEY })],
])("a key that comes back in %s is kept nowhere", async (_, reply) => {
  const keep = { write: { path: "out.md", text: "{{first.text}}" } };
  const rig = await keyed(() => reply, [ask("first"), keep]);
  const { stdout, stderr } = await rig.cli("run a", { env: { MODEL_KEY: KEY } });
  await rig.json("report");
  expect(rig.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.stringify([stdout, stderr, filesIn(rig.base)])).not.toContain(KEY);
});
