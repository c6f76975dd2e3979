import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { REPOSITORY, scratch } from "../support/rig.ts";
import { bootVps } from "./support/vps.ts";

async function packed() {
  const folder = scratch();
  const flags = ["--silent", "--ignore-scripts", "--pack-destination", folder];
  return join(folder, (await execa("npm", ["pack", ...flags], { cwd: REPOSITORY })).stdout);
}

test.each([
  ["a tarball", packed],
  ["a git URL", async () => `git+file://${REPOSITORY}`],
])(
  "installed from %s, it stands alone and deploys a new rig",
  { timeout: 600_000 },
  async (_, source) => {
    const project = scratch();
    const home = join(project, "home");
    mkdirSync(home);
    await execa(
      "npm",
      ["install", "--prefix", project, "--no-audit", "--no-fund", await source()],
      { cwd: project },
    );
    const modules = join(project, "node_modules");
    expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["cronrig"]);
    expect(readdirSync(join(modules, "cronrig")).sort()).toEqual([
      "CHANGELOG.md",
      "LICENSE",
      "README.md",
      "dist",
      "docs",
      "package.json",
      "schema",
      "templates",
    ]);

    const cronrig = (line: string) =>
      execa(join(modules, ".bin/cronrig"), line.split(" "), {
        cwd: project,
        env: { HOME: home, TMPDIR: home },
      });
    await cronrig("init rig");
    expect((await cronrig("rehearse --days 3 --rig rig")).stdout).toContain("3 committed");
    expect((await cronrig("render --rig rig")).stdout).toContain("wrote compose.yaml");
    expect(parseInt((await execa("du", ["-sm", modules])).stdout)).toBeLessThanOrEqual(15);

    const vps = await bootVps({ docker: true });
    onTestFinished(() => vps.dispose());
    await vps.copyIn(modules, "project");
    await vps.user("mkdir -p .local/bin; ln -s ~/project/node_modules/.bin/cronrig .local/bin/");
    await vps.user(`cronrig init rig; cd rig; cronrig render
    git init; git add --all; git commit --message Start
    cronrig build; cronrig install`);
    expect((await vps.user("cd rig && cronrig run hello")).stdout).toContain("committed hello/");
  },
);
