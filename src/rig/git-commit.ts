import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** In a release, which has no git, this file names the commit. */
export const COMMIT_FILE = ".cronrig-commit";

/**
 * The commit that a rig's files come from, or null outside git. It reads git's files itself, since
 * starting git would add a tenth to a run, and a container has no git.
 */
export function gitCommitOf(rigDir: string): string | null {
  const released = read(rigDir, COMMIT_FILE);
  if (released !== undefined) return released;
  for (let dir = rigDir; ; dir = dirname(dir)) {
    // In a linked worktree, .git is a file that names the real folder.
    const pointer = read(dir, ".git")?.replace("gitdir: ", "");
    const gitDir = resolve(dir, pointer ?? ".git");
    const head = read(gitDir, "HEAD");
    if (head !== undefined) return commitNamedBy(head, gitDir);
    if (dir === dirname(dir)) return null;
  }
}

function commitNamedBy(head: string, gitDir: string): string | null {
  const ref = head.replace("ref: ", "");
  const common = resolve(gitDir, read(gitDir, "commondir") ?? ".");
  const packed = (): string | undefined =>
    read(common, "packed-refs")
      ?.split("\n")
      .find((line) => line.endsWith(` ${ref}`));
  return (
    /^[0-9a-f]{40,}/.exec(ref === head ? head : (read(common, ref) ?? packed() ?? ""))?.[0] ?? null
  );
}

function read(dir: string, file: string): string | undefined {
  try {
    return readFileSync(join(dir, file), "utf8").trim();
  } catch {
    return undefined;
  }
}
