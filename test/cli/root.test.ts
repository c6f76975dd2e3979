import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesIn, job } from "../engine/support.ts";
import { rigWithRuns } from "../history/support.ts";
import { makeRig, writeFiles } from "../support/rig.ts";

const fine = () => makeRig({ "jobs/a.yaml": job([{ done: "ok" }]) });

test.each(["run a", "fire a", "sweep", "report", "pause a", "run a --dry-run"])(
  "%s takes no folder that is in use for its root",
  async (line) => {
    const rig = fine();
    const mine = { "staging/1-intro/a": "mine", "reports/latest.md": "mine" };
    writeFiles(rig.root, mine);
    const { exitCode, stderr } = await rig.cli(line);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("a new or empty folder")]);
    expect(filesIn(rig.root)).toEqual(mine);
  },
);

test.each([".", ""])("--root '%s' does not make the checkout a root", async (root) => {
  const rig = fine();
  expect((await rig.cli(["run", "a", "--root", root])).exitCode).toBe(2);
  expect(readdirSync(rig.dir).sort()).toEqual(["jobs", "rig.yaml"]);
});

test("a new disk with state laid by hand becomes a root, as does one that lost root.json", async () => {
  const rig = fine();
  rig.edit({ "a.md": "mine" });
  mkdirSync(join(rig.root, "lost+found"));
  expect((await rig.json("run a")).outcome).toBe("committed");
  rmSync(join(rig.root, "root.json"));
  expect((await rig.json("run a")).outcome).toBe("committed");
});

test("a state file can be named as a shell completes it", async () => {
  const rig = await rigWithRuns(1);
  for (const name of ["./log.md", "./state/log.md", join(rig.root, "state/log.md")]) {
    expect((await rig.json(["show", name])).path).toBe("log.md");
  }
});

test.each(["jobs/a.yaml", "./jobs/a.yaml"])("%s in place of a job gets its name", async (path) => {
  expect((await fine().cli(`run ${path}`)).stderr).toContain('Did you mean "a"?');
});

test("an editor's lock beside a state file is no part of a glob", async () => {
  const steps = [{ id: "all", read: { glob: "*.md" } }, { done: "{{length all}}" }];
  const rig = makeRig({ "jobs/a.yaml": job(steps) });
  rig.edit({ "a.md": "text" });
  symlinkSync("user@host.123", join(rig.root, "state/.#a.md"));
  expect(await rig.json("run a")).toMatchObject({ outcome: "committed", reason: "1" });
});

test.each([
  ["export all.zip", "End it with .tar.gz"],
  ["export all.tgz --since 2027-03-02 --until 2027-03-01", "Swap them"],
])("%s is refused", async (line, advice) => {
  const { exitCode, stderr } = await (await rigWithRuns(1)).cli(line);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(advice)]);
});
