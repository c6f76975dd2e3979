import { UsageError } from "../core/errors.ts";
import { commit } from "../store/commit.ts";
import type { Root } from "../store/root.ts";
import { appendPath, readAppend } from "../store/versions.ts";
import { isExpendable } from "./chain.ts";
import { verifyRoot } from "./verify.ts";

/** Gives up a damaged piece of history, as a commit. Gives the paths that are gone. */
export function writeOff(root: Root, path: string): string[] {
  if (!verifyRoot(root).some(({ file }) => file === path)) {
    throw new UsageError(`"${path}" is not damaged. Give a path as \`cronrig verify\` prints it`);
  }
  if (!isExpendable(path)) {
    throw new UsageError(`the root cannot do without ${path}. Put back a copy from a backup`);
  }
  const record = commit(root, () => {
    const paths = new Set([path, ...journalsBeside(root, path), ...appendsOn(root, path)]);
    return {
      cause: "write-off",
      changes: [...paths].map((each) => ({ kind: "delete", path: each, evenIfAbsent: true })),
    };
  });
  return record?.changes.map((change) => change.path) ?? [];
}

/** A run's journal is read as a whole, from its first file on. */
function journalsBeside(root: Root, path: string): string[] {
  const [, folder, stem] = /^(.+)\/([^/]+\.)\d+\.jsonl$/.exec(path) ?? [];
  if (folder === undefined || stem === undefined) return [];
  const names = root.names(folder).filter((name) => name.startsWith(stem));
  return [`${stem}1.jsonl`, ...names.filter((name) => name.endsWith(".jsonl"))].map(
    (name) => `${folder}/${name}`,
  );
}

/** Without its base, an append would still pass for a stored version, and be built on. */
function appendsOn(root: Root, path: string): string[] {
  const lost = /^versions\/(\w+)/.exec(path)?.[1];
  if (lost === undefined) return [];
  const successors = new Map<string | undefined, string[]>();
  for (const name of root.names("versions").filter((each) => each.endsWith(".append"))) {
    const hash = name.slice(0, -".append".length);
    const base = readAppend(root, hash)?.base;
    successors.set(base, [...(successors.get(base) ?? []), hash]);
  }
  const hashes = new Set(successors.get(lost));
  for (const hash of hashes) for (const next of successors.get(hash) ?? []) hashes.add(next);
  return [...hashes].map(appendPath);
}
