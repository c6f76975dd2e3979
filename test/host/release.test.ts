import { expect, test } from "vitest";
import { install } from "../support/release.ts";
import { makeRig, rigYaml } from "../support/rig.ts";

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
