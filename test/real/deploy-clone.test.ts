import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { REPOSITORY } from "../support/rig.ts";
import { bootVps, pageBlocks } from "./support/vps.ts";
import { rigOn } from "./support/vps/rigs.ts";

test("a clone of this repository deploys its example rig, and its own next engine", async () => {
  const vps = await bootVps();
  onTestFinished(() => vps.dispose());
  const archive = await execa("git", ["archive", "HEAD"], {
    cwd: REPOSITORY,
    encoding: "buffer",
    stripFinalNewline: false,
  });
  await vps.user("git init upstream; cd upstream; tar --extract", { input: archive.stdout });
  await vps.user("cd upstream; git add --all; git commit -m Start; git clone . ../cronrig");
  // In place of `npm ci`, which needs a registry.
  await vps.copyIn(join(REPOSITORY, "node_modules"), "cronrig");
  await vps.user("cd cronrig; npm run prepare");

  // The model is a vendor's, so no slot may run until the rig has been made offline.
  const rig = rigOn(vps, "harbour", "cronrig", "npx cronrig");
  await rig.sh("npx cronrig pause --all");
  await vps.user(pageBlocks("The example rig")[0], { input: "not-a-real-key" });
  const first = await rig.json("install");
  expect(first).toMatchObject({ changed: [], pruned: [] });
  const label = `docker inspect --format '{{json .Config.Labels}}' ${first.image}`;
  expect((await vps.user(label)).stdout).toContain(first.commit);
  const verify = "systemd-analyze --user verify ~/.config/systemd/user/cronrig-* 2>&1";
  expect((await vps.user(verify)).stdout).toBe("");

  await vps.user("cd upstream; echo 'Be brief.' >>prompts/diary.md; git commit --all -m Edit");
  const second = await rig.json("update");
  expect(second.commit).not.toBe(first.commit);
  expect(second.image).toBe(first.image);

  await rig.sh("npx cronrig render --profile offline --rig ../upstream");
  await vps.user(`cd upstream; echo 'process.title = "next";' >>src/cli/main.ts
    git commit --all -m 'Change the engine'`);
  expect((await rig.json("update")).image).not.toBe(first.image);
  await rig.sh("npx cronrig resume --all");
  expect(await rig.json("run diary.main")).toMatchObject({ outcome: "committed" });
  expect((await rig.json("status")).problems).toEqual([]);
});
