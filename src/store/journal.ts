import type { OpenFile } from "../core/disk.ts";
import { codeOf } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { addUsage, type JournalEntry, NO_USAGE, type Stamped, type Usage } from "../core/run.ts";
import { type Folder, parentOf, writeAll } from "./folder.ts";
import type { Root } from "./root.ts";
import { journalPath } from "./run-paths.ts";

// A line is a JSON object that opens with a checksum of the rest of the line.
const BODY_AT = '{"sum":"12345678",'.length;

export interface JournalReading {
  entries: Stamped[];
  /** Lines that are wrong although something follows them, which no crash can explain. */
  damage: { path: string; line: number }[];
  files: number;
}

/** All that the processes which worked on a run wrote down, in order. */
export function readJournal(root: Folder, id: string): JournalReading {
  const reading: JournalReading = { entries: [], damage: [], files: 0 };
  for (;;) {
    const path = journalPath(id, reading.files + 1);
    const bytes = root.read(path);
    if (!bytes) return reading;
    reading.files += 1;
    for (let start = 0, line = 1; start < bytes.length; line++) {
      const newline = bytes.indexOf(10, start);
      const end = newline < 0 ? bytes.length : newline;
      const entry = decode(bytes.toString("utf8", start, end));
      start = end + 1;
      if (entry) reading.entries.push(entry);
      else if (start < bytes.length) reading.damage.push({ path, line });
    }
  }
}

export interface JournalWriter {
  /** Adds an entry that could be worked out again. It is written with the next `write`. */
  note(entry: JournalEntry): void;
  /** With `durable`, the entry survives a power cut once this returns. */
  write(entry: JournalEntry, durable?: boolean): void;
  flush(): void;
  close(): void;
}

/** Each process writes a file of its own, so a torn line is always the last in its file. */
export function journalWriter(root: Root, id: string): JournalWriter {
  let open: { file: OpenFile; path: string; named: boolean } | undefined;
  let unwritten = "";

  function close(): void {
    const file = open?.file;
    open = undefined;
    file?.close();
  }

  function flush(durable = false): void {
    if (unwritten === "") return;
    const text = unwritten;
    unwritten = "";
    open ??= { ...createNext(root, id), named: false };
    try {
      writeAll(open.file, text);
      if (!durable) return;
      open.file.sync();
      if (!open.named) root.syncWayTo([open.path]);
      open.named = true;
    } catch (error) {
      close();
      throw error;
    }
  }

  function note(entry: JournalEntry): void {
    unwritten += encode({ at: new Date(root.clock.now()).toISOString(), ...entry });
  }

  return {
    note,
    write(entry, durable) {
      note(entry);
      flush(durable);
    },
    flush,
    close,
  };
}

/** The entries from the start of the last attempt on. */
export function lastAttempt<Entry extends JournalEntry>(entries: Entry[]): Entry[] {
  return entries.slice(entries.findLastIndex(({ type }) => type === "attempt"));
}

export interface Tally {
  attempts: number;
  usage: Usage;
  models: string[];
  malformed: number;
}

export function tally(entries: JournalEntry[]): Tally {
  const calls = entries.filter((entry) => entry.type === "call");
  return {
    attempts: entries.filter((entry) => entry.type === "attempt").length,
    usage: calls.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    models: [...new Set(calls.map(({ model }) => model))],
    malformed: calls.filter(({ problem }) => problem !== undefined).length,
  };
}

function createNext(root: Folder, id: string): { file: OpenFile; path: string } {
  root.makeFolders(parentOf(journalPath(id, 1)));
  for (let number = 1; ; number++) {
    const path = journalPath(id, number);
    try {
      return { file: root.disk.create(root.path(path)), path };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

function encode(entry: Stamped): string {
  const body = JSON.stringify(entry).slice(1);
  return `${header(body)}${body}\n`;
}

function decode(line: string): Stamped | undefined {
  const body = line.slice(BODY_AT);
  return line.startsWith(header(body)) ? (JSON.parse(`{${body}`) as Stamped) : undefined;
}

function header(body: string): string {
  return `{"sum":"${sha256(body).slice(0, 8)}",`;
}
