import { mkdirSync, rmSync } from "node:fs";
import { MINUTE_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { gitCommitOf } from "../rig/git-commit.ts";
import type { Machine } from "./machine.ts";

/** The git work tree that holds a rig, which may be one of its subfolders. */
export class Checkout {
  constructor(
    private readonly machine: Machine,
    readonly dir: string,
  ) {}

  /** The commit that the files on disk are. Throws if they are no commit's. */
  async cleanCommit(): Promise<string> {
    const commit = gitCommitOf(this.dir);
    if (commit === null) {
      throw new Fault(
        "only a commit can be deployed, and this rig has none. " +
          'Run: git init && git add -A && git commit -m "Add the rig"',
      );
    }
    const changed = await this.uncommitted();
    if (changed.length === 0) return commit;
    const listed = clip(changed.join(", "), 200);
    throw new Fault(`the checkout has uncommitted changes (${listed}). Commit or stash them first`);
  }

  async uncommitted(): Promise<string[]> {
    const output = await this.git(["--no-optional-locks", "status", "--porcelain", "--", "."]);
    return output.split("\n").flatMap((line) => line.slice(3) || []);
  }

  /** False if the branch follows nothing. */
  async fastForward(): Promise<boolean> {
    const { ok } = await this.machine.try(["git", "rev-parse", "@{upstream}"], { cwd: this.dir });
    const advice =
      "Nothing was deployed. Bring the branch in line with its upstream, then try again";
    if (ok) await this.git(["pull", "--ff-only", "--no-rebase", "--quiet"], advice);
    return ok;
  }

  async differsSince(commit: string, path: string): Promise<boolean> {
    const command = ["git", "diff", "--quiet", commit, "HEAD", "--", path];
    return !(await this.machine.try(command, { cwd: this.dir })).ok;
  }

  /** Writes out the rig as one commit has it, whatever is on disk. */
  async extract(commit: string, into: string): Promise<void> {
    const archive = `${into}.tar`;
    mkdirSync(into, { recursive: true });
    await this.git(["archive", "--output", archive, commit]);
    await this.machine.run(["tar", "-xf", archive, "-C", into], "Check the free disk space");
    rmSync(archive);
  }

  private git(words: string[], advice = "Mend the checkout, then try again"): Promise<string> {
    return this.machine.run(["git", ...words], advice, {
      cwd: this.dir,
      timeoutMs: 10 * MINUTE_MS,
    });
  }
}
