import { createHash } from "node:crypto";
import { sha256 } from "../core/hash.ts";
import type { Content, Folder } from "./folder.ts";
import type { PathChange } from "./ledger.ts";
import { appendHeader, appendPath, hasVersion, wholePath } from "./versions.ts";

/** Paths are relative to the root, and each may appear once in a commit. */
export type Change =
  | { kind: "write"; path: string; content: Content }
  /** `ownLine` first ends the file's last line, if an editor left it open. */
  | { kind: "append"; path: string; content: string; ownLine?: boolean }
  /** `evenIfAbsent` has the ledger note that a file which was lost is no longer expected. */
  | { kind: "delete"; path: string; evenIfAbsent?: boolean };

/** Writes out and syncs each change's whole new file, and the versions that history needs. */
export function stage(root: Folder, folder: string, changes: Change[]): PathChange[] {
  const staged: PathChange[] = [];
  const kept = new Set<string>();
  const nextFile = (): string => `${folder}/${staged.length}`;

  function keep(hash: string, path: string, parts: () => Iterable<Content>): void {
    if (kept.has(hash) || hasVersion(root, hash)) return;
    kept.add(hash);
    const after = createHashed(root, nextFile(), parts());
    // A file that changed while it was being copied is kept under its true name.
    staged.push({ path: path === wholePath(hash) ? wholePath(after) : path, before: null, after });
  }

  for (const change of changes) {
    const { path } = change;
    const versioned = path.startsWith("state/");
    const before = root.hash(path);
    const facts = root.stat(path);
    // Only what was written by hand is not among the versions yet.
    if (versioned && before) keep(before, wholePath(before), () => root.chunks(path));

    if (change.kind === "delete") {
      if (before || change.evenIfAbsent) staged.push({ path, before, after: null });
    } else if (change.kind === "append" && before && facts) {
      const open = change.ownLine && facts.size > 0 && root.read(path, facts.size - 1)?.[0] !== 10;
      const added = (open ? "\n" : "") + change.content;
      const after = createHashed(
        root,
        nextFile(),
        followedBy(root.chunks(path), added),
        facts.mode,
      );
      staged.push({ path, before, after, appendedAt: facts.size });
      if (versioned) keep(after, appendPath(after), () => [appendHeader(before), added]);
    } else {
      const after = sha256(change.content);
      root.create(nextFile(), [change.content], facts?.mode);
      staged.push({ path, before, after });
      if (versioned) keep(after, wholePath(after), () => [change.content]);
    }
  }
  return staged;
}

function createHashed(root: Folder, path: string, parts: Iterable<Content>, mode?: number): string {
  const hash = createHash("sha256");
  function* hashing(): Generator<Content, void> {
    for (const part of parts) {
      hash.update(part);
      yield part;
    }
  }
  root.create(path, hashing(), mode);
  return hash.digest("hex");
}

function* followedBy(parts: Iterable<Content>, last: Content): Generator<Content, void> {
  yield* parts;
  yield last;
}
