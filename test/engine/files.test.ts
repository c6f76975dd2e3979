import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answer } from "../support/model-server.ts";
import { makeRig, writeFiles } from "../support/rig.ts";
import { ask, filesIn, FINE, IN_WINDOW, job, served, stateOf } from "./support.ts";

const EARLY = { write: { path: "early.md", text: "staged" } };

test.each([
  ["write", { text: "overwritten" }],
  ["read", { optional: true }],
])("a path from a model cannot %s outside the policy", async (kind, args) => {
  let path = "";
  const files = { read: ["**"], write: ["**"], deny: ["private/**", "**/*.env", "caf\u00e9.md"] };
  const steps = [EARLY, ask("where"), { [kind]: { path: "{{where.text}}", ...args } }];
  const rig = await served(() => answer({ text: path }), { "jobs/a.yaml": job(steps, { files }) });
  const outside = join(rig.base, "outside");
  writeFiles(outside, { "x.md": "untouched" });
  mkdirSync(join(rig.root, "state"), { recursive: true });
  symlinkSync(outside, join(rig.root, "state/door"));
  symlinkSync(join(outside, "x.md"), join(rig.root, "state/link.md"));

  const climbing = ["../../outside/x.md", "a/../../root.json", join(outside, "x.md")];
  const denied = ["private/.hidden", ".env", "PRIVATE/x.md", "cafe\u0301.md"];
  for (path of [...climbing, "door/x.md", "link.md", ...denied]) {
    const run = await rig.json("run a");
    expect(run, path).toMatchObject({ outcome: "failed", attempts: 1, files: [] });
    expect(run.reason.normalize()).toContain(path.normalize());
    expect(rig.state("early.md")).toBeUndefined();
  }
  expect(filesIn(outside)).toEqual({ "x.md": "untouched" });
  path = "notes/x.md";
  expect((await rig.json("run a")).outcome).toBe("committed");
});

const RAISE = [
  { id: "counter", read: { path: "counter.json" } },
  ask("think", { text: "{{job}} sees {{counter.json.count}}" }),
  { write: { path: "counter.json", json: { count: "{{add counter.json.count 1}}" } } },
  { append: { path: "log.md", text: "{{counter.json.count}}\n" } },
];

test("eight processes that raise one counter lose no update", async () => {
  const names = [..."abcdefgh"];
  const rig = await served(
    // All eight have read the same count before any is answered.
    async () => (await rig.asked(8), FINE),
    {
      ...Object.fromEntries(names.map((name) => [`jobs/${name}.yaml`, job(RAISE)])),
      "seeds/counter.json": '{"count": 0}',
    },
  );
  const runs = await Promise.all(names.map((name) => rig.json(`fire ${name}`, IN_WINDOW)));
  expect(runs.map(({ outcome }) => outcome)).toEqual(names.map(() => "committed"));
  expect(JSON.parse(rig.state("counter.json")!)).toEqual({ count: 8 });
  expect(rig.state("log.md")).toBe("0\n1\n2\n3\n4\n5\n6\n7\n");
});

test("an edit by hand during a run is built on, not lost", async () => {
  const rig = await served(
    (_, index) => {
      if (index === 0) rig.edit({ "counter.json": '{"count": 40}' });
      return FINE;
    },
    { "jobs/a.yaml": job(RAISE), "seeds/counter.json": '{"count": 0}' },
  );
  expect(await rig.json("run a")).toMatchObject({ outcome: "committed", attempts: 2 });
  expect(JSON.parse(rig.state("counter.json")!)).toEqual({ count: 41 });
});

test("a state file cut in half fails the run by name, and is left as it is", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(RAISE), "seeds/counter.json": '{"count": 0}' });
  rig.edit({ "counter.json": '{"coun' });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", attempts: 1, usage: { input: 0 } });
  expect(run.reason).toContain("state/counter.json");
  expect(stateOf(rig)).toEqual({ "counter.json": '{"coun' });
});

test("each seed is copied once", async () => {
  const seeds = { "seeds/edited.md": "seed", "seeds/deep/deleted.md": "seed" };
  const rig = makeRig({ "jobs/a.yaml": job([{ done: "nothing" }]), ...seeds });
  await rig.json("run a");
  expect(stateOf(rig)).toEqual({ "edited.md": "seed", "deep/deleted.md": "seed" });
  rig.edit({ "edited.md": "mine" });
  rmSync(join(rig.root, "state/deep/deleted.md"));
  rig.write({ "seeds/edited.md": "changed", "seeds/new.md": "new" });
  await rig.json("run a");
  expect(stateOf(rig)).toEqual({ "edited.md": "mine", "new.md": "new" });
});

test("a seed that cannot be planted fails the slot, by name", async () => {
  const rig = makeRig({ "jobs/a.yaml": job([EARLY]), "seeds/notes/first.md": "seed" });
  rig.edit({ notes: "a file" });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome: "failed", reason: expect.stringContaining("state/notes") });
  expect(await rig.json("runs a", IN_WINDOW)).toEqual([run]);
});

test.each([
  ["done", "committed", 0, { "early.md": "staged" }],
  ["skip", "skipped", 0, {}],
  ["fail", "failed", 1, {}],
])("%s stops the run as %s", async (kind, outcome, exit, state) => {
  const late = { write: { path: "late.md", text: "never" } };
  const rig = makeRig({ "jobs/a.yaml": job([EARLY, { if: "date", [kind]: "on {{date}}" }, late]) });
  const run = await rig.json("fire a", IN_WINDOW);
  expect(run).toMatchObject({ outcome, reason: "on 2027-03-01", attempts: 1 });
  expect([run.exit, stateOf(rig)]).toEqual([exit, state]);
});

test("a dry run sees the seeds, prints the change and leaves no record", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(RAISE), "seeds/counter.json": '{"count": 6}\n' });
  const { stdout, exitCode } = await rig.cli("run a --dry-run");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^-\{"count": 6\}$/m);
  expect(stdout).toMatch(/^\+ +"count": 7$/m);
  const kept = Object.keys(filesIn(rig.root)).filter((path) => !path.startsWith("spend/"));
  expect(kept).toEqual(["root.json"]);
});
