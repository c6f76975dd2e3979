import { Fault, UsageError } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { flawIn } from "../policy/path.ts";
import type { Folder } from "../store/folder.ts";
import type { Root } from "../store/root.ts";
import { checkStatePath } from "../store/state.ts";
import { hasVersion, readVersion } from "../store/versions.ts";
import { Chain, lastNumber } from "./chain.ts";

/** One content that a state file has had. */
export interface Version {
  /** From 1, within this file's history. */
  version: number;
  /** Null if the file was deleted. */
  hash: string | null;
  /** `hand`, or the commit's cause. */
  cause: string;
  /** These are null for a hand edit, which only the next commit to the file notices. */
  at: string | null;
  run: string | null;
  commit: string | null;
}

export interface History {
  /** Relative to state/. */
  path: string;
  /** Oldest first. The last is the present one. */
  versions: Version[];
}

const BY_HAND = { cause: "hand", at: null, run: null, commit: null };

/** `name` is a path as jobs write it, or as a message or a shell does. */
export function findHistory(root: Root, name: string): History | undefined {
  const short = name.replace(root.path("state/"), "state/").replace(/^\.\//, "");
  for (const spelling of new Set([short.replace(/^state\//, ""), short])) {
    const path = spelling.normalize("NFC");
    const versions = flawIn(path) ? [] : versionsOf(root, path);
    if (versions.length > 0) return { path, versions };
  }
  return undefined;
}

export function unknownFile(name: string): UsageError {
  return new UsageError(`there is no state file "${name}". Give its path within state/`);
}

export function versionNumbered({ path, versions }: History, number: number): Version {
  const version = versions[number - 1];
  if (version) return version;
  throw new UsageError(`${path} has no version ${number}. List them with: cronrig show ${path}`);
}

export function isKept(root: Folder, { versions }: History, { hash }: Version): boolean {
  return hash === null || hash === versions.at(-1)?.hash || hasVersion(root, hash);
}

/** Null for a deletion. Never gives anything but the very bytes that the version had. */
export function contentOf(root: Folder, history: History, version: Version): Buffer | null {
  const { path, versions } = history;
  const { hash } = version;
  if (hash === null) return null;
  const present = hash === versions.at(-1)?.hash ? root.read(`state/${path}`) : undefined;
  if (present && sha256(present) === hash) return present;
  const subject = `version ${version.version} of ${path}`;
  if (!hasVersion(root, hash)) throw new Fault(`${subject} is no longer kept. Look in a backup`);
  const content = readVersion(root, hash);
  if (content && sha256(content) === hash) return content;
  throw new Fault(`${subject} is damaged. Find out where with: cronrig verify`);
}

function versionsOf(root: Root, path: string): Version[] {
  const file = `state/${path}`;
  const versions: Version[] = [];
  const add = (hash: string | null, origin: Omit<Version, "version" | "hash">): void => {
    if (hash === (versions.at(-1)?.hash ?? null)) return;
    versions.push({ version: versions.length + 1, hash, ...origin });
  };

  const chain = new Chain(root);
  for (;;) {
    const last = lastNumber(root);
    const staged = root.names("staging");
    let landing = false;
    for (const { changes, cause, at, run = null, commit, staging } of chain.upTo(last)) {
      const change = changes.find((candidate) => candidate.path === file);
      if (!change) continue;
      add(change.before, BY_HAND);
      add(change.after, { cause, at, run, commit });
      landing = staged.includes(staging);
    }
    if (root.stat(file)?.kind === "folder" && versions.length === 0) return [];
    checkStatePath(root, path);
    const present = root.hash(file);
    if (landing || present === (versions.at(-1)?.hash ?? null)) return versions;
    // A difference is a hand edit only if no commit can have made it.
    if (lastNumber(root) !== last) continue;
    add(present, BY_HAND);
    return versions;
  }
}
