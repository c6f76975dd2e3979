import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeRig, REPOSITORY } from "../support/rig.ts";
import { startLlama } from "./support/llama.ts";

const SOURCES = ["rig.yaml", "jobs", "personas", "prompts", "schemas", "seeds"];
const SUNDAY = "2027-03-07";

let llama: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

function example(api: string) {
  const model = { api, url: llama.url, model: "tiny", key: null, price: { input: 0, output: 0 } };
  const rig = makeRig({ "profiles/llama.yaml": { models: { default: model } } });
  for (const name of SOURCES) {
    cpSync(join(REPOSITORY, name), join(rig.dir, name), { recursive: true });
  }
  const at = (time: string, line: string) =>
    rig.json(`${line} --profile llama`, { now: `${SUNDAY}T${time}+01:00` });
  return { ...rig, at };
}

test("every job of the example rig commits", async () => {
  const rig = example("openai");
  const evening = [
    ["18:00", "diary.main", `main/diary/${SUNDAY}.md`],
    ["18:00", "diary.control", `control/diary/${SUNDAY}.md`],
    ["21:00", "reply.main", `main/messages/${SUNDAY}-2-tomas.md`],
    ["21:00", "reply.control", `control/messages/${SUNDAY}-2-tomas.md`],
    ["22:00", "reflection", `main/reflections/${SUNDAY}.md`],
  ];
  for (const [time, job, path] of evening) {
    const run = await rig.at(time, `fire ${job}`);
    expect(run, run.reason).toMatchObject({ job, outcome: "committed" });
    expect(run.usage.output).toBeGreaterThan(0);
    expect(run.files).toContain(path);
    expect(rig.state(path)).toBeTruthy();
  }
  const status = await rig.at("22:30", "status");
  expect([status.problems, status.jobs.length]).toEqual([[], evening.length]);
});

// On this route the server enforces no schema, and the tiny model cannot keep to one unaided.
test("malformed answers through Anthropic's API commit nothing, and are reported", async () => {
  const rig = example("anthropic");
  const run = await rig.at("18:00", "fire diary.main");
  expect(run).toMatchObject({ outcome: "failed", attempts: 1, files: [] });
  expect(run.usage.output).toBeGreaterThan(0);
  expect(rig.state(`main/diary/${SUNDAY}.md`)).toBeUndefined();
  expect((await rig.at("21:00", "fire reply.main")).outcome).toBe("blocked");

  const { path } = await rig.at("21:30", "report");
  expect(readFileSync(path, "utf8")).toMatch(/^#+ .*malformed[^]*diary\.main/im);
});
