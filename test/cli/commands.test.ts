import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { GROUPS } from "../../src/cli/commands.ts";
import { answer, modelServer, says } from "../support/model-server.ts";
import { makeRig, REPOSITORY, rigYaml, SAYING } from "../support/rig.ts";

const now = "2027-03-01T08:00:00Z";
const NOTE = {
  schedule: "0 8 * * *",
  files: { write: ["notes/*"] },
  steps: [
    { id: "said", ask: { text: "Speak of {{date}}", schema: SAYING, repairs: 0 } },
    { write: { path: "notes/{{date}}.md", text: "{{said.text}}\n" } },
  ],
};
const noteRig = (url?: string) => makeRig({ "rig.yaml": rigYaml(url), "jobs/note.yaml": NOTE });
const KEYED = { models: { default: { api: "openai", model: "m", key: "MODEL_KEY" } } };

test.each(Object.values(GROUPS).flat())("$usage has help with an example", async ({ usage }) => {
  const [name] = usage.split(" ");
  const { stdout, exitCode } = await makeRig().cli([name, "--help"]);
  expect(exitCode).toBe(0);
  expect(stdout).toContain("--json");
  expect(stdout.split("Examples:")[1]).toContain(`cronrig ${name}`);
});

test.each([
  ["next nte", 'Did you mean "note"?'],
  ["next --count 0", "whole number"],
  ["runs nte", 'Did you mean "note"?'],
  ["show nte", 'Did you mean "note"?'],
  ["show note", "has not run yet"],
  ["rehearse --days week", "whole number"],
  ["init --template startr", 'Did you mean "starter"?'],
  ["secret sett KEY", 'Did you mean "set"?'],
  ["secret set KEY", "the value is empty"],
  ["validate --rig jobs", "there is no rig.yaml"],
])("%s is a usage error", async (line, words) => {
  const { stdout, stderr, exitCode } = await noteRig().cli(`${line} --json`);
  expect(exitCode).toBe(2);
  expect(JSON.parse(stdout)).toEqual({ ok: false, error: expect.stringContaining(words) });
  expect(stderr).toMatch(/^cronrig: .*$/);
});

test("init makes a rig that works at once, and overwrites nothing", async () => {
  const rig = makeRig();
  const made = await rig.json(["init", "../Café 2"]);
  expect(made.name).toBe("cafe-2");
  expect(made.files).toContain(".schema/job.json");
  expect((await rig.json(["validate", "--rig", made.rig])).ok).toBe(true);
  expect((await rig.json(["run", "hello", "--rig", made.rig])).files).toEqual(["words.md"]);

  expect((await rig.json("init")).exit).toBe(2);
  expect(readdirSync(rig.dir)).toEqual(["rig.yaml"]);
});

test("config fills in the defaults, and next merges jobs across time zones", async () => {
  const rig = noteRig();
  rig.write({
    "jobs/tokyo.yaml": { ...NOTE, timezone: "Asia/Tokyo" },
    "jobs/unused.yaml": { ...NOTE, enabled: false },
  });
  const config = await rig.json("config");
  expect(config).toMatchObject({ root: rig.root, budget: { tokens_per_day: 2_000_000 } });
  expect(config.jobs[0]).toMatchObject({ job: "note", window: "1h", timeout: "10m" });
  expect(await rig.json("next --count 3", { now })).toEqual([
    { job: "tokyo", slot: "2027-03-02T08:00:00+09:00" },
    { job: "note", slot: "2027-03-02T08:00:00+00:00" },
    { job: "tokyo", slot: "2027-03-03T08:00:00+09:00" },
  ]);
  expect(existsSync(rig.root)).toBe(false);
});

describe("rehearse", () => {
  test("needs no key, sends nothing and leaves the real root alone", async () => {
    const server = await modelServer(() => answer({ text: "real" }));
    const rig = noteRig();
    const models = { default: { ...KEYED.models.default, url: server.url } };
    rig.write({ "rig.yaml": rigYaml(undefined, { models }) });

    const result = await rig.json("rehearse --days 3", { now });
    expect(result.exit).toBe(0);
    expect(readdirSync(join(result.root, "state/notes"))).toHaveLength(3);
    expect(readFileSync(result.report, "utf8")).toContain("3 committed");
    expect(result.worst_month.output).toBe(31 * 8192);
    expect(server.requests).toEqual([]);
    expect(existsSync(rig.root)).toBe(false);
    expect(readdirSync(rig.home)).toEqual([]);
  });

  test("--live asks the real model, and a failed run fails the rehearsal", async () => {
    const server = await modelServer((_, index) => (index ? says("no") : answer({ text: "a" })));
    const rig = noteRig(server.url);
    const result = await rig.json("rehearse --days 2 --live", { now });
    expect(result.jobs[0].outcomes).toEqual({ committed: 1, failed: 1 });
    expect(result.exit).toBe(1);
    expect(existsSync(rig.root)).toBe(false);
  });

  test("plays a week of the example rig", async () => {
    const result = await makeRig().json(["rehearse", "--rig", REPOSITORY], { now });
    expect(result.exit).toBe(0);
    expect(readFileSync(result.report, "utf8")).toContain("29 runs: 29 committed");
  });
});

test("runs, show, status and report tell of a good day and a bad one", async () => {
  const server = await modelServer((_, index) =>
    index === 0 ? answer({ text: "calm" }) : says("Just prose"),
  );
  const rig = noteRig(server.url);
  expect(await rig.json("runs")).toEqual([]);
  const first = await rig.json("fire note", { now });
  const healthy = await rig.json("status", { now });
  expect([healthy.exit, healthy.ok]).toEqual([0, true]);

  const later = { now: "2027-03-02T08:00:00Z" };
  const second = await rig.json("fire note", later);
  expect([first.exit, second.exit]).toEqual([0, 1]);
  expect(await rig.json("runs")).toEqual([first, second]);
  expect(await rig.json("runs note --last 1")).toEqual([second]);

  expect(await rig.json("show note/2027-03-01")).toMatchObject(first);
  const shown = await rig.cli(["show", first.id]);
  expect(shown.stdout).toContain("Speak of 2027-03-01");
  expect(shown.stdout).toContain("+calm");
  expect((await rig.cli("show note")).stdout).toContain("Just prose");

  const status = await rig.json("status", later);
  expect(status.exit).toBe(1);
  expect(status.jobs).toMatchObject([{ job: "note", last: { outcome: "failed" } }]);
  const { path } = await rig.json("report", later);
  expect(readFileSync(path, "utf8")).toContain("Just prose");
});

test("a secret is kept private, listed without its value, and removed", async () => {
  const rig = noteRig();
  rig.write({ "rig.yaml": rigYaml(undefined, KEYED) });
  expect(await rig.json("secret list")).toEqual([{ name: "MODEL_KEY", source: "missing" }]);

  const set = await rig.cli("secret set MODEL_KEY", { input: "made-up-value\n" });
  expect(set.stdout + set.stderr).not.toContain("made-up-value");
  const file = join(rig.home, ".config/cronrig/test/secrets/MODEL_KEY");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await rig.json("secret list")).toEqual([{ name: "MODEL_KEY", source: "stored" }]);

  expect((await rig.cli("secret set made-up-value")).stderr).not.toContain("made-up-value");
  expect((await rig.json("secret remove MODEL_KEY")).exit).toBe(0);
  expect(existsSync(file)).toBe(false);
});
