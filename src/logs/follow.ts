import { join } from "node:path";
import { asFault, Fault } from "../core/errors.ts";
import { type Generation, readRange } from "./generation.ts";
import { fileOf, type Mark, markAt } from "./mark.ts";
import { type Series, seriesOf } from "./series.ts";

/** How far a log has been read. `earlier` is the end of the file before, which may yet grow. */
export type Cursor = { mark: Mark; earlier: Mark | null };

export type Followed = {
  text: string;
  cursor: Cursor;
  behind: number;
  /** The file that the cursor was in is gone, with whatever it had gained since. */
  lost: boolean;
};

const NEWLINE = 10;

/** The whole lines that are new since the cursor, oldest first. */
export async function follow(
  folder: string,
  path: string,
  cursor: Cursor | null,
  maxBytes: number,
): Promise<Followed> {
  try {
    for (let tries = 0; tries < 3; tries++) {
      const series = seriesOf(folder, path);
      const isStill = (): boolean => layout(seriesOf(folder, path)) === layout(series);
      const followed = await readNew(series, cursor, maxBytes).catch((error: unknown) => {
        if (isStill()) throw error;
      });
      if (followed && isStill()) return followed;
    }
    throw new Fault(`${join(folder, path)} is being rotated`, { passing: true });
  } catch (error) {
    throw asFault(error) ?? error;
  }
}

/** Changes if a rotation happens. */
function layout({ files }: Series): string {
  return files.map(({ path, inode }) => `${path} ${inode}`).join();
}

async function readNew(series: Series, from: Cursor | null, maxBytes: number): Promise<Followed> {
  const { files, live, livePath } = series;
  // Between two steps of a rotation, or on a day with no lines yet, there is no live file.
  if (!live && !(from && files.length > 0)) throw absent(livePath, from !== null);
  const start = from ?? { mark: await nearEnd(files, live as Generation, maxBytes), earlier: null };
  const { stretches, lost } = await unread(files, live, start);

  const parts: Buffer[] = [];
  let { mark, earlier } = start;
  let [room, behind] = [maxBytes, 0];
  for (const { file, offset, isEarlier } of stretches) {
    const bytes = behind > 0 ? Buffer.alloc(0) : await readRange(file, offset, room + 1);
    const more = behind > 0 || bytes.length > room;
    // A file's last line can still be finished until a later file has something in it.
    const closed = !isEarlier && files.slice(files.indexOf(file) + 1).some(({ size }) => size > 0);
    const lines = wholeLines(bytes.subarray(0, room), { more, closed, first: room === maxBytes });
    if (more) behind += Math.max(file.size - offset - lines.length, 1);
    if (lines.length === 0) continue;

    parts.push(lines, ...(!more && lines.at(-1) !== NEWLINE ? [Buffer.from("\n")] : []));
    room -= lines.length;
    const reached = await markAt(files, file, offset + lines.length);
    if (isEarlier) earlier = reached;
    else [earlier, mark] = [offset === 0 ? mark : earlier, reached];
  }
  return { text: Buffer.concat(parts).toString(), cursor: { mark, earlier }, lost, behind };
}

/** Where reading goes on in each file. If the marked one is gone, that is with whatever is newer. */
async function unread(
  files: Generation[],
  live: Generation | undefined,
  { mark, earlier }: Cursor,
): Promise<{
  stretches: { file: Generation; offset: number; isEarlier?: boolean }[];
  lost: boolean;
}> {
  const marked = await fileOf(files, mark);
  const rest = marked
    ? files.slice(files.indexOf(marked))
    : files.filter((file) => file === live || file.modifiedMs > mark.afterMs);
  // A writer keeps the renamed file until it is told to reopen, which can take it a while.
  const late =
    earlier && files.find((file) => file.inode === earlier.inode && !rest.includes(file));
  const grown = late && late.size > earlier.offset && (await fileOf([late], earlier));
  return {
    stretches: [
      ...(grown ? [{ file: grown, offset: earlier.offset, isEarlier: true }] : []),
      ...rest.map((file) => ({ file, offset: file === marked ? mark.offset : 0 })),
    ],
    lost: !marked && mark.offset > 0,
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

async function nearEnd(files: Generation[], live: Generation, maxBytes: number): Promise<Mark> {
  if (live.size <= maxBytes) return markAt(files, live, 0);
  const before = live.size - maxBytes - 1;
  const tail = await readRange(live, before, maxBytes + 1);
  return markAt(files, live, before + Math.max(tail.indexOf(NEWLINE), 0) + 1);
}

function absent(path: string, passing = false): Fault {
  return new Fault(`there is no plain file ${path}. Check the mount and the path`, { passing });
}
