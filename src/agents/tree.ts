// An agent's scratch tree: laying it out, and finding what the agent did to it.
import { createHash } from "node:crypto";
import {
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { FileChange } from "../core/agent.ts";
import { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { clip, formatBytes, grouped } from "../core/text.ts";
import { localDisk } from "../store/disk.ts";
import { Folder } from "../store/folder.ts";

/** What a tree held at the start, in git's terms: `100644 <blob id>` for each path. */
export type Listing = Map<string, string>;

export const MODES = { file: "100644", executable: "100755", link: "120000", submodule: "160000" };

export function layOut(dir: string, files: { path: string; bytes: Buffer }[]): Listing {
  return new Map(
    files.map(({ path, bytes }) => {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), bytes);
      return [path, `${MODES.file} ${blobId(bytes.length, [bytes])}`];
    }),
  );
}

/** Only to be called once the agent is dead. `ignored` picks out new paths that do not count. */
export async function changesIn(
  dir: string,
  before: Listing,
  ignored: (paths: string[]) => Promise<Set<string>>,
): Promise<FileChange[]> {
  const found = new Map(entriesBelow(dir, ""));
  const noise = await ignored([...found.keys()].filter((path) => !before.has(path)));
  const tree = new Folder(localDisk(), dir);
  const changes: FileChange[] = [];
  let bytes = 0;
  for (const [path, entry] of found) {
    if (noise.has(path) || (before.has(path) && before.get(path) === describe(tree, path, entry)))
      continue;
    if (!entry.isFile()) {
      const kind = entry.isSymbolicLink() ? "a symbolic link" : "a special file";
      throw new Fault(`the agent left ${kind} at ${quote(path)}. Only plain files are taken`);
    }
    const { size, mode } = lstatSync(join(dir, path));
    if ((bytes += size) > LIMITS.stateBytes)
      throw new Fault(`the agent changed over ${formatBytes(LIMITS.stateBytes)}`);
    changes.push({
      path,
      base64: readFileSync(join(dir, path), "base64"),
      executable: isExecutable(mode),
    });
  }
  for (const [path, was] of before) {
    if (!found.has(path) && !was.startsWith(MODES.submodule))
      changes.push({ path, base64: null, executable: false });
  }
  if (changes.length > LIMITS.items)
    throw new Fault(`the agent changed over ${grouped(LIMITS.items)} files`);
  return changes;
}

function* entriesBelow(dir: string, prefix: string): Generator<[string, Dirent], void> {
  if (prefix.length > LIMITS.pathBytes)
    throw new Fault(`the agent made folders too deep, under ${quote(prefix)}`);
  for (const entry of readdirSync(join(dir, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name;
    if (entry.name.includes("\uFFFD") && !lstatSync(join(dir, path), { throwIfNoEntry: false })) {
      throw new Fault(`the agent left a file whose name is not UTF-8, at ${quote(path)}`);
    }
    if (entry.isDirectory()) yield* entriesBelow(dir, `${path}/`);
    else yield [path, entry];
  }
}

function describe(tree: Folder, path: string, entry: Dirent): string | undefined {
  if (entry.isSymbolicLink()) {
    const target = readlinkSync(tree.path(path), "buffer");
    return `${MODES.link} ${blobId(target.length, [target])}`;
  }
  const facts = entry.isFile() ? tree.stat(path) : undefined;
  // Nothing so large can be taken as a change, and a sparse file could take for ever to read.
  if (!facts || facts.size > 16 * LIMITS.stateBytes) return undefined;
  return `${isExecutable(facts.mode) ? MODES.executable : MODES.file} ${blobId(facts.size, tree.chunks(path))}`;
}

function quote(path: string): string {
  return JSON.stringify(clip(path, 200));
}

function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

function blobId(size: number, chunks: Iterable<Buffer>): string {
  const hash = createHash("sha1").update(`blob ${size}\0`);
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}
