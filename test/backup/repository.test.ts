import { expect, test } from "vitest";
import { makeRig, rigYaml } from "../support/rig.ts";

test("a repository inside the root is refused", async () => {
  const rig = makeRig();
  const backup = { repository: `${rig.root}/restic`, password: "PASSWORD" };
  rig.write({ "rig.yaml": rigYaml(undefined, { backup }) });
  expect((await rig.cli("backup --init")).stderr).toContain("would be lost with it");
});
