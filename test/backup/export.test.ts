import { statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { makeRig } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";

const job = {
  schedule: "0 7 * * *",
  files: { write: ["log"] },
  steps: [{ append: { path: "log", text: "x" } }],
};

test("an export holds the state and the chosen runs, and overwrites nothing", async () => {
  const rig = makeRig({ "jobs/a.yaml": job, "jobs/b.yaml": job });
  for (const day of ["01", "02", "04"]) await rig.cli("sweep", at(`${day}T07:02`));
  const file = join(rig.base, "out.tar.gz");
  expect(await rig.json(`export ${file} --job a --since 2027-03-02 --until 2027-03-03`)).toEqual({
    path: file,
    runs: 2,
  });

  expect(statSync(file).mode & 0o777).toBe(0o600);

  const names = (await execa("tar", ["-tf", file])).stdout
    .split("\n")
    .filter((name) => !name.endsWith("/"));
  expect(names.sort()).toEqual([
    "reports/latest.md",
    "runs.jsonl",
    "runs/a/2027-03-02/0700+0000.1.jsonl",
    "runs/a/2027-03-02/0700+0000.json",
    "runs/a/2027-03-03/missed.json",
    "state/log",
  ]);
  const index = (await execa("tar", ["-xOf", file, "runs.jsonl"])).stdout.split("\n");
  expect(index.map((line) => JSON.parse(line).outcome)).toEqual(["committed", "missed"]);
  expect((await rig.cli(`export ${file}`)).stderr).toContain("exists");
  expect((await rig.cli("export x.tgz --since March")).stderr).toContain("not a date");
});
