import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { scratch, writeFiles } from "../../support/rig.ts";

export type Tree = Record<string, string | Buffer | { link: string }>;

export const PLAIN_GIT = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** A person's own clone of the repository at `url`, to fill it and to see what became of it. */
export async function makeRemote(url: string) {
  const dir = scratch();
  const flags = [
    "user.name=Acme",
    "user.email=acme@example.com",
    "core.quotePath=false",
    "gc.auto=0",
  ];
  async function git(...words: string[]) {
    const all = [...flags.flatMap((flag) => ["-c", flag]), ...words];
    return (await execa("git", all, { cwd: dir, env: PLAIN_GIT, stripFinalNewline: false })).stdout;
  }
  await git("init", "--quiet", "--initial-branch=main");

  return {
    git,
    async push(files: Tree, branch = "main") {
      for (const [path, content] of Object.entries(files)) {
        if (typeof content === "object" && "link" in content)
          symlinkSync(content.link, join(dir, path));
        else writeFiles(dir, { [path]: content });
      }
      await git("add", "--all", "--force");
      await git("commit", "--quiet", "--message=Add files");
      await git("push", "--quiet", url, `HEAD:refs/heads/${branch}`);
    },
    async branches() {
      return (await git("ls-remote", "--heads", url)).match(/(?<=refs\/heads\/).*/g);
    },
    /** Afterwards the branch is `FETCH_HEAD`. Gives what its last commit changed. */
    async changes(branch: string) {
      await git("fetch", "--quiet", url, branch);
      const lines = await git("diff", "--name-status", "--no-renames", "FETCH_HEAD~", "FETCH_HEAD");
      return lines.trim().replaceAll("\t", " ").split("\n");
    },
  };
}
