import { prettyJson } from "../core/json.ts";
import type { Seed } from "../rig/seeds.ts";
import { commit } from "./commit.ts";
import type { Root } from "./root.ts";
import type { Change } from "./stage.ts";

const SEEDED = "seeded.json";

/** Those that have never been copied, and whose place is free. */
export function freshSeeds(root: Root, seeds: Seed[]): Seed[] {
  return uncopied(root, seeds).filter(({ path }) => !root.has(`state/${path}`));
}

/** Copies each seed once. A state file that is later edited or deleted stays that way. */
export function plantSeeds(root: Root, seeds: Seed[]): void {
  if (uncopied(root, seeds).length === 0) return;
  commit(root, () => {
    const paths = uncopied(root, seeds).map(({ path }) => path);
    if (paths.length === 0) return undefined;
    const changes = freshSeeds(root, seeds).map((seed): Change => ({
      kind: "write",
      path: `state/${seed.path}`,
      content: seed.read(),
    }));
    changes.push({ kind: "write", path: SEEDED, content: prettyJson([...copied(root), ...paths]) });
    return { cause: "seed", changes };
  });
}

function copied(root: Root): string[] {
  return root.readJson<string[]>(SEEDED) ?? [];
}

function uncopied(root: Root, seeds: Seed[]): Seed[] {
  if (seeds.length === 0) return [];
  const done = new Set(copied(root));
  return seeds.filter(({ path }) => !done.has(path));
}
