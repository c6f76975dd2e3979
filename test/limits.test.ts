// Past each limit comes a refusal in words, from a process that has little memory and little time.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { LIMITS } from "../src/core/limits.ts";
import { ask, FINE, job, served } from "./engine/support.ts";
import { answer, type ScriptedReply, says } from "./support/model-server.ts";
import { type Files, makeRig, type TestRig } from "./support/rig.ts";

const MIB = 1024 * 1024;
const CAPPED = { env: { NODE_OPTIONS: "--max-old-space-size=128" } };
const PATIENCE = { timeout: 30_000 };
const DEEP = 100_000;

const once = (steps: object[]) => job(steps, { retry: { attempts: 1 } });
const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const padded = (start: string) => start.padEnd(LIMITS.sourceBytes + 1);
const blocks = (depth: number) => "{{#if date}}".repeat(depth) + "{{/if}}".repeat(depth);
const asking = (question: object) => once([{ ask: { schema: "s", ...question } }]);

async function refusal(rig: TestRig, line: string, exit: number) {
  const { all, exitCode } = await rig.cli(line, CAPPED).then((result) => ({
    ...result,
    all: `${result.stdout}\n${result.stderr}`.slice(0, 20_000),
  }));
  expect(all).not.toMatch(/this is a bug|call stack|heap|^\s+at .*:\d+/m);
  expect(exitCode, all).toBe(exit);
  return all;
}

function aliasBomb(use: (aliases: string) => string) {
  const level = (n: number) => `k${n + 1}: &k${n + 1} ${use(Array(9).fill(`*k${n}`).join(", "))}`;
  return ["k0: &k0 {a: 1}", ...Array.from({ length: 30 }, (_, n) => level(n))].join("\n");
}

function loops(depth: number): object[] {
  return depth === 0 ? [{ done: "deep" }] : [{ each: { items: [1], steps: loops(depth - 1) } }];
}

const indents = Array.from({ length: 1000 }, (_, depth) => `${" ".repeat(depth)}a:`).join("\n");
const SOURCES: [string, Files, RegExp][] = [
  ["a large rig.yaml", { "rig.yaml": padded("name: a") }, /rig\.yaml:1: .*over 1/],
  ["a large job", { "jobs/a.yaml": padded("steps: []") }, /a\.yaml:1: .*over 1/],
  ["a large schema", { "schemas/s.json": padded("{}") }, /s\.json:1: .*over 1/],
  ["a large prompt", { "prompts/p.md": padded("Hi") }, /p\.md:1: .*over 1/],
  ["an alias bomb", { "jobs/a.yaml": aliasBomb((all) => `[${all}]`) }, /a\.yaml.*alias/i],
  ["a merge bomb", { "jobs/a.yaml": aliasBomb((all) => `{<<: [${all}]}`) }, /a\.yaml.*alias/i],
  ["an alias of itself", { "jobs/a.yaml": "steps: &a [*a]" }, /a\.yaml.*(alias|nested)/i],
  ["YAML just too deep", { "jobs/a.yaml": `steps: ${nested(LIMITS.nesting)}` }, /a\.yaml.*nested/],
  ["deep brackets", { "jobs/a.yaml": `steps: ${nested(DEEP)}` }, /a\.yaml.*nested/],
  ["deep dashes", { "jobs/a.yaml": "- ".repeat(DEEP) }, /a\.yaml.*nested/],
  ["deep indents", { "jobs/a.yaml": indents }, /a\.yaml.*nested/],
  ["a deep schema", { "schemas/s.json": nested(DEEP) }, /s\.json.*nested/],
  ["blocks just too deep", { "prompts/p.md": blocks(LIMITS.nesting + 1) }, /p\.md.*nested/],
  ["deep blocks", { "prompts/p.md": blocks(50_000) }, /p\.md.*nested/],
  ["deep loops", { "jobs/a.yaml": once(loops(LIMITS.loops + 1)) }, /a\.yaml.*loops go over/],
];

test.for(SOURCES)("validate refuses %s", PATIENCE, async ([, files, words]) => {
  const rig = makeRig({
    "jobs/a.yaml": asking({ prompt: "p" }),
    "prompts/p.md": "Hi",
    "schemas/s.json": '{"type": "object"}',
    ...files,
  });
  expect(await refusal(rig, "validate", 2)).toMatch(words);
});

const read = (path: string) => ({ id: "got", read: { path } });
const write = (path: string, text: string) => ({ write: { path, text } });
const many = (count: number) => JSON.stringify([...Array(count).keys()]);
const SQUARED = "{{#each got.json}}{{#each ../got.json}}{{@root.got.text}}{{/each}}{{/each}}";

const RUNS: [string, object[], Files, RegExp][] = [
  ["deep state", [read("a.json")], { "a.json": nested(DEEP) }, /a\.json.*nested more than 64/],
  [
    "a large prompt",
    [read("a"), ask("said", { text: "{{got.text}}" })],
    { a: "x".repeat(LIMITS.promptBytes + 1) },
    /limit of 8 MiB/,
  ],
  [
    "a prompt that multiplies",
    [read("a.json"), ask("said", { text: SQUARED })],
    { "a.json": many(3000) },
    /over \d+/,
  ],
  [
    "a file that multiplies",
    [read("a.json"), write("out", SQUARED)],
    { "a.json": many(3000) },
    /over 64/,
  ],
  [
    "too many items",
    [read("a.json"), { each: { items: "{{got.json}}", steps: [write("out", "x")] } }],
    { "a.json": many(LIMITS.items + 1) },
    /over 10,000 items/,
  ],
  ["a long path", [read("a"), write("{{got.text}}", "x")], { a: "a/".repeat(600) }, /over 1024/],
];

test.for(RUNS)("a run refuses %s", PATIENCE, async ([, steps, state, words]) => {
  const rig = await served(() => FINE, { "jobs/a.yaml": once(steps) });
  rig.edit(state);
  expect(await refusal(rig, "run a", 1)).toMatch(words);
  expect([rig.requests.length, rig.state("out")]).toEqual([0, undefined]);
});

test.for([
  ["one file", { path: "0" }, 1, 2048 * MIB],
  ["many files", { glob: "*" }, 20, 20 * MIB],
] as const)("a read refuses too much in %s", PATIENCE, async ([, what, count, bytes]) => {
  const rig = makeRig({ "jobs/a.yaml": once([{ id: "got", read: what }]) });
  for (let name = 0; name < count; name++) {
    rig.edit({ [name]: "" });
    truncateSync(join(rig.root, `state/${name}`), bytes);
  }
  expect(await refusal(rig, "run a", 1)).toMatch(/over 64/);
});

const endless: ScriptedReply = (response) => {
  const more = () => response.write(" ".repeat(MIB));
  response.writeHead(200, { "content-type": "application/json" }).on("drain", more);
  more();
};

const compressed: ScriptedReply = (response) => {
  response.writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" });
  response.end(Buffer.concat(Array(500).fill(gzipSync(" ".repeat(MIB)))));
};

const REPLIES: [string, ScriptedReply, RegExp][] = [
  ["an endless reply", endless, /limit of 8 MiB/],
  ["a reply that unpacks to 500 MiB", compressed, /limit of 8 MiB/],
  ["a deep answer", says(`{"text": ${nested(DEEP)}}`), /nested more than 64/],
  ["an answer on which a pattern backtracks", answer({ text: `${"a".repeat(60)}!` }), /pattern/],
];

test.for(REPLIES)("a run refuses %s", PATIENCE, async ([, reply, words]) => {
  const text = { type: "string", pattern: "^(a+)+$" };
  const schema = { type: "object", required: ["text"], properties: { text } };
  const steps = [ask("said", { schema }), write("out", "x")];
  const rig = await served(() => reply, { "jobs/a.yaml": once(steps) });
  expect(await refusal(rig, "run a", 1)).toMatch(words);
  expect(rig.state("out")).toBeUndefined();
});
