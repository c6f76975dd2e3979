import { commit } from "./commit.ts";
import type { Folder } from "./folder.ts";
import type { Root } from "./root.ts";
import type { Change } from "./stage.ts";

// A file in paused/ stands for each paused job, and says why.

export function pauseOf(root: Folder, job: string): string | undefined {
  return root.read(`paused/${job}`)?.toString().trim();
}

export function pause(root: Root, jobs: string[], reason: string): void {
  const write = (job: string): Change => ({
    kind: "write",
    path: `paused/${job}`,
    content: `${reason}\n`,
  });
  change(root, "pause", () => jobs.filter((job) => pauseOf(root, job) === undefined).map(write));
}

export function resume(root: Root, jobs: string[]): void {
  const remove = (job: string): Change => ({ kind: "delete", path: `paused/${job}` });
  change(root, "resume", () => jobs.filter((job) => pauseOf(root, job) !== undefined).map(remove));
}

function change(root: Root, cause: string, plan: () => Change[]): void {
  commit(root, () => {
    const changes = plan();
    return changes.length > 0 ? { cause, changes } : undefined;
  });
}
