import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asFault, Fault, unlessAbsent } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { type Generation, generationAt, readRange, rotatedFrom } from "./generation.ts";

/** A place in a log. Rotation renames, copies and compresses files, so it goes by content. */
export type Cursor = {
  offset: number;
  /** A hash of the file's first bytes, and of those just before the offset. */
  print: string;
  inode: number;
  modifiedMs: number;
};

export type Followed = {
  text: string;
  cursor: Cursor;
  behind: number;
  /** The file that the cursor was in is gone, with whatever it had gained since. */
  lost: boolean;
};

const PRINT_BYTES = 1024;
const NEWLINE = 10;

/** The whole lines that are new since the cursor, oldest first. */
export async function follow(
  folder: string,
  path: string,
  cursor: Cursor | null,
  maxBytes: number,
): Promise<Followed> {
  try {
    const livePath = locate(folder, path);
    for (let tries = 0; tries < 3; tries++) {
      const before = layout(livePath);
      const followed = await readNew(livePath, cursor, maxBytes).catch((error: unknown) => {
        if (layout(livePath) === before) throw error;
      });
      if (followed && layout(livePath) === before) return followed;
    }
    throw new Fault(`${livePath} is being rotated`, { passing: true });
  } catch (error) {
    throw asFault(error) ?? error;
  }
}

/** Changes if a rotation happens. */
function layout(livePath: string): string {
  const files = [...rotatedFrom(livePath), generationAt(livePath)];
  return files.map((file) => `${file?.path} ${file?.inode}`).join();
}

function locate(folder: string, path: string): string {
  const [base, written] = [folder, join(folder, path)];
  const real = (each: string): string | undefined => unlessAbsent(() => realpathSync(each));
  const parent = real(dirname(written));
  if (parent === undefined) throw absent(written);
  const found = real(written) ?? join(parent, basename(written));
  if (found.startsWith(join(real(base) ?? base, "/"))) return found;
  throw new Fault(`${written} leads out of ${folder}. Mount the folder that really holds it`);
}

async function readNew(livePath: string, from: Cursor | null, maxBytes: number): Promise<Followed> {
  const live = generationAt(livePath);
  const files = [...rotatedFrom(livePath), ...(live ? [live] : [])];
  if (!live && !(from && files.length > 0)) throw absent(livePath);
  const start = from ?? (await nearEnd(live as Generation, maxBytes));
  let { index, offset } = await find(files, live, start);
  const lost = offset !== start.offset;

  const parts: Buffer[] = [];
  let cursor = start;
  let room = maxBytes;
  for (let file = files[index]; file; file = files[(index += 1)], offset = 0) {
    const bytes = await readRange(file, offset, room + 1);
    const more = bytes.length > room;
    // A file can still grow until a later one has something in it.
    const closed = files.slice(index + 1).some(({ size }) => size > 0);
    const lines = wholeLines(bytes.subarray(0, room), { more, closed, first: room === maxBytes });
    if (lines.length > 0) {
      offset += lines.length;
      cursor = await cursorAt(file, offset);
      parts.push(lines, ...(!more && lines.at(-1) !== NEWLINE ? [Buffer.from("\n")] : []));
      room -= lines.length;
    }
    if (more) break;
  }
  const left = files.slice(index).reduce((sum, { size }) => sum + size, -offset);
  return {
    text: Buffer.concat(parts).toString(),
    cursor,
    lost,
    behind: index < files.length ? Math.max(left, 1) : 0,
  };
}

function wholeLines(
  bytes: Buffer,
  { more, closed, first }: Record<"more" | "closed" | "first", boolean>,
): Buffer {
  if (closed && !more) return bytes;
  const end = bytes.lastIndexOf(NEWLINE) + 1;
  if (end > 0 || !(more && first)) return bytes.subarray(0, end);
  // One line is longer than all the room, so it is cut, at the start of a character.
  const last = bytes.findLastIndex((byte) => byte >> 6 !== 0b10);
  return bytes.subarray(0, last > 0 && (bytes[last] ?? 0) >= 0x80 ? last : bytes.length);
}

/** Which file the cursor is in by now. If that is gone, reading goes on with whatever is newer. */
async function find(
  files: Generation[],
  live: Generation | undefined,
  cursor: Cursor,
): Promise<{ index: number; offset: number }> {
  const { offset, inode, modifiedMs } = cursor;
  const likeliest = files
    .toReversed()
    .sort((a, b) => Number(b.inode === inode) - Number(a.inode === inode));
  for (const file of offset > 0 ? likeliest : []) {
    if ((await printOf(file, offset)) === cursor.print)
      return { index: files.indexOf(file), offset };
  }
  const index = files.findIndex((file) => file === live || file.modifiedMs > modifiedMs);
  return { index: index < 0 ? files.length : index, offset: 0 };
}

async function nearEnd(live: Generation, maxBytes: number): Promise<Cursor> {
  if (live.size <= maxBytes) return cursorAt(live, 0);
  const before = live.size - maxBytes - 1;
  const tail = await readRange(live, before, maxBytes + 1);
  return cursorAt(live, before + Math.max(tail.indexOf(NEWLINE), 0) + 1);
}

async function cursorAt(file: Generation, offset: number): Promise<Cursor> {
  // At the start of a file there is no content to know it by, so only the time tells what is newer.
  const older =
    offset === 0 ? rotatedFrom(file.path).map((each) => each.modifiedMs) : [file.modifiedMs];
  return {
    offset,
    print: await printOf(file, offset),
    inode: file.inode,
    modifiedMs: Math.max(0, ...older),
  };
}

async function printOf(file: Generation, offset: number): Promise<string> {
  const length = Math.min(offset, PRINT_BYTES);
  const ends = [await readRange(file, 0, length), await readRange(file, offset - length, length)];
  return sha256(Buffer.concat(ends)).slice(0, 16);
}

function absent(path: string): Fault {
  return new Fault(`there is no plain file ${path}. Check the mount and the path`);
}
