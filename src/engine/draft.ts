import { isUtf8 } from "node:buffer";
import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Json } from "../core/json.ts";
import type { Outgoing } from "../core/run.ts";
import { formatBytes } from "../core/text.ts";

/** What a run means to do to one state file. */
export interface Edit {
  kind: "write" | "append" | "delete";
  text: string;
  ownLine: boolean;
  /** For a write of what is no plain UTF-8. The text then only describes it. */
  bytes?: Buffer;
}

/**
 * All that an attempt has staged. Nothing of it exists outside this process until the commit.
 * A fork sees its parent's edits, and keeps its own apart until it is merged or dropped.
 */
export class Draft {
  readonly messages: Outgoing[] = [];
  readonly holds: { message: string; forMs: number }[] = [];
  readonly cursors = new Map<string, Json>();
  /** Each mark, with the draft that made it. Forks share it, so that no two take one item. */
  readonly marks: Map<string, Draft>;
  private readonly edits = new Map<string, Edit>();
  /** The parent's edit of each path when this fork first touched it. */
  private readonly bases = new Map<string, Edit | undefined>();
  private dropped = false;

  constructor(private readonly parent?: Draft) {
    this.marks = parent?.marks ?? new Map<string, Draft>();
  }

  edit(path: string, edit: Edit): void {
    if (!this.edits.has(path)) this.bases.set(path, this.parent?.edits.get(path));
    this.edits.set(path, followedBy(this.edits.get(path), edit));
  }

  editOf(path: string): Edit | undefined {
    const [inherited, own] = [this.parent?.editOf(path), this.edits.get(path)];
    return own ? followedBy(inherited, own) : inherited;
  }

  paths(): string[] {
    return [...new Set([...(this.parent?.paths() ?? []), ...this.edits.keys()])];
  }

  cursorOf(name: string): Json | undefined {
    return this.cursors.get(name) ?? this.parent?.cursorOf(name);
  }

  hasMark(mark: string): boolean {
    return this.marks.get(mark)?.stands() ?? false;
  }

  merge(fork: Draft): void {
    for (const [path, edit] of fork.edits) {
      if (edit.kind !== "append" && fork.bases.get(path) !== this.edits.get(path)) {
        throw new Fault(`two parallel items both change ${path}. Use "append", or "parallel: 1"`);
      }
      this.edit(path, edit);
    }
    for (const [name, cursor] of fork.cursors) this.cursors.set(name, cursor);
    this.messages.push(...fork.messages);
    this.holds.push(...fork.holds);
  }

  drop(): void {
    this.dropped = true;
  }

  private stands(): boolean {
    return !this.dropped && (this.parent?.stands() ?? true);
  }
}

function followedBy(earlier: Edit | undefined, edit: Edit): Edit {
  if (!earlier || edit.kind !== "append") return edit;
  if (earlier.kind === "delete") return { ...edit, kind: "write" };
  if (earlier.bytes) return writing(Buffer.concat([earlier.bytes, Buffer.from(edit.text)]));
  return { ...earlier, text: applyEdit(earlier.text, edit) };
}

export function writing(bytes: Buffer): Edit {
  if (isUtf8(bytes)) return { kind: "write", text: bytes.toString(), ownLine: false };
  const text = `(${formatBytes(bytes.length)} of binary data, with the SHA-256 ${sha256(bytes)})\n`;
  return { kind: "write", text, ownLine: false, bytes };
}

export function applyEdit(before: string, { kind, text, ownLine }: Edit): string {
  if (kind !== "append") return text;
  const open = ownLine && before !== "" && !before.endsWith("\n");
  return `${before}${open ? "\n" : ""}${text}`;
}
