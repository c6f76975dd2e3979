// Every content that a state file has had, named by its hash. An append is kept as the hash of
// what it extended and the bytes that it added, so a long log is not stored again for each line.
import type { Folder } from "./folder.ts";

const HEADER_BYTES = 65;

export function wholePath(hash: string): string {
  return `versions/${hash}`;
}

export function appendPath(hash: string): string {
  return `versions/${hash}.append`;
}

export function appendHeader(baseHash: string): string {
  return `${baseHash}\n`;
}

export function hasVersion(root: Folder, hash: string): boolean {
  return root.has(wholePath(hash)) || root.has(appendPath(hash));
}

/** The append that led to a version, if it is kept as one. */
export function readAppend(
  root: Folder,
  hash: string,
): { base: string; added: Buffer } | undefined {
  const bytes = root.read(appendPath(hash));
  if (!bytes) return undefined;
  return {
    base: bytes.toString("latin1", 0, HEADER_BYTES - 1),
    added: bytes.subarray(HEADER_BYTES),
  };
}

/** Undefined if it is no longer kept. */
export function readVersion(root: Folder, hash: string): Buffer | undefined {
  const parts: Buffer[] = [];
  for (const seen = new Set<string>(); !seen.has(hash);) {
    seen.add(hash);
    const whole = root.read(wholePath(hash));
    if (whole) return Buffer.concat([whole, ...parts.reverse()]);
    const append = readAppend(root, hash);
    if (!append) break;
    parts.push(append.added);
    hash = append.base;
  }
  return undefined;
}
