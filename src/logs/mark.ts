import { sha256 } from "../core/hash.ts";
import { type Generation, readRange } from "./generation.ts";

/** A place in one of a log's files. Rotation renames, copies and compresses, so it goes by content. */
export type Mark = {
  offset: number;
  /** A hash of the file's first bytes, and of those just before the offset. */
  print: string;
  inode: number;
  /** When the newest file that came before this one was last written. */
  afterMs: number;
};

const PRINT_BYTES = 1024;

export async function markAt(files: Generation[], file: Generation, offset: number): Promise<Mark> {
  const before = files.slice(0, files.indexOf(file)).map(({ modifiedMs }) => modifiedMs);
  const print = await printOf(file, offset);
  return { offset, print, inode: file.inode, afterMs: Math.max(0, ...before) };
}

/** The file that a mark is in by now. `files` are oldest first, so the live one is last. */
export async function fileOf(files: Generation[], mark: Mark): Promise<Generation | undefined> {
  // A log that repeats itself gives several files one print. The inode tells which was renamed. A
  // file that was copied and then cut keeps its inode, so a copy made since the mark beats it.
  const rank = (file: Generation): number => {
    if (file.inode === mark.inode) return file === files.at(-1) ? 2 : 0;
    return file.modifiedMs > mark.afterMs && file !== files.at(-1) ? 1 : 3;
  };
  for (const file of mark.offset > 0 ? files.toSorted((a, b) => rank(a) - rank(b)) : []) {
    if ((await printOf(file, mark.offset)) === mark.print) return file;
  }
  return undefined;
}

async function printOf(file: Generation, offset: number): Promise<string> {
  const length = Math.min(offset, PRINT_BYTES);
  const ends = [await readRange(file, 0, length), await readRange(file, offset - length, length)];
  return sha256(Buffer.concat(ends)).slice(0, 16);
}
