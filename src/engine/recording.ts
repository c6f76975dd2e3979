// Each attempt notes what it saw, so that `replay` can show a job the same world again.
import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Json } from "../core/json.ts";
import type { JournalEntry, SawEntry } from "../core/run.ts";
import type { Folder } from "../store/folder.ts";
import { lastAttempt } from "../store/journal.ts";
import { hasVersion, readVersion } from "../store/versions.ts";
import type { View } from "./view.ts";

/** A hand edit is not among the versions until a commit replaces it, so a small one is copied. */
const LARGEST_COPY_BYTES = 256 * 1024;

type SawFile = { hash: string; base64?: string } | null;

export function recording(view: View, root: Folder, note: (entry: SawEntry) => void): View {
  const noted = new Set<string>();
  function saw<Value extends Json>(what: SawEntry["what"], name: string, value: Value): Value {
    note({ type: "saw", what, name, value });
    return value;
  }
  function describe(bytes: Buffer): SawFile {
    const hash = sha256(bytes);
    const copy = bytes.length <= LARGEST_COPY_BYTES && !hasVersion(root, hash);
    return copy ? { hash, base64: bytes.toString("base64") } : { hash };
  }
  return {
    read(path) {
      const bytes = view.read(path);
      if (!noted.has(path)) saw("file", path, bytes ? describe(bytes) : null);
      noted.add(path);
      return bytes;
    },
    list: (glob, choose) => saw("list", glob.source, view.list(glob, choose)),
    probe: (path) => view.probe(path),
    unseen: (marks) => new Set(saw("unseen", "", [...view.unseen(marks)])),
    cursor: (name) => saw("cursor", name, view.cursor(name)),
  };
}

/** The world of a run's last attempt. What that never looked at comes from `today`. */
export function recorded(entries: JournalEntry[], root: Folder, today: View): View {
  const seen = lastAttempt(entries).filter((entry) => entry.type === "saw");
  const all = <Value>(what: SawEntry["what"], name: string): Value[] =>
    seen
      .filter((entry) => entry.what === what && entry.name === name)
      .map(({ value }) => value as Value);
  const files = new Map(
    seen.flatMap(({ what, name, value }) => (what === "file" ? [[name, value as SawFile]] : [])),
  );

  return {
    read(path) {
      const file = files.get(path);
      if (!file) return file === null ? undefined : today.read(path);
      if (file.base64 !== undefined) return Buffer.from(file.base64, "base64");
      const bytes = readVersion(root, file.hash) ?? today.read(path);
      if (bytes && sha256(bytes) === file.hash) return bytes;
      throw new Fault(`the version of ${path} that the run read is no longer kept`);
    },
    list(glob, choose) {
      const lists = all<string[]>("list", glob.source);
      return lists.length > 0 ? choose(lists.flat()) : today.list(glob, choose);
    },
    probe: () => undefined,
    // No mark is ever taken away, so what is unseen today was unseen then too.
    unseen: (marks) => new Set([...all<string[]>("unseen", "").flat(), ...today.unseen(marks)]),
    cursor(name) {
      const cursors = all<Json>("cursor", name);
      return cursors.length > 0 ? (cursors[0] ?? null) : today.cursor(name);
    },
  };
}
