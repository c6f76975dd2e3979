import { expect, test } from "vitest";
import { linkPath } from "../../src/host/release.ts";
import { install } from "../support/release.ts";
import { makeRig, rigYaml, writeFiles } from "../support/rig.ts";

const writer = (text: string) => ({
  files: { write: ["a"] },
  steps: [{ write: { path: "a", text } }],
});

test("from an installed checkout, only the release changes the timers' root", async () => {
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "host" }),
    "jobs/a.yaml": writer("reviewed"),
    "profiles/other.yaml": { budget: { tokens_per_day: 5 } },
  });
  install(rig);
  rig.write({ "jobs/a.yaml": writer("edited") });
  expect((await rig.cli("run a")).stderr).toContain("through the installed release");
  expect((await rig.cli("run a --profile other")).stderr).toContain("pass another --root");
  expect((await rig.cli("run a --profile other --dry-run")).stdout).toContain("+edited");
  expect(rig.state("a")).toBe("reviewed");
});

test("a damaged release stops its own rig, and no other", async () => {
  const rig = makeRig({ "jobs/a.yaml": writer("a") });
  writeFiles(linkPath(rig.home, "other", "current"), { "release.json": "{" });
  expect((await rig.json("run a")).outcome).toBe("committed");
  writeFiles(install(rig), { "release.json": "{" });
  expect((await rig.cli("run a")).stderr).toContain("release.json is damaged");
});
