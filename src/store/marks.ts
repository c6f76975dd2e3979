// What a job has seen, as 64-bit hashes under memory/<job>/seen/. The newest are in one small
// file, which is all that most commits rewrite. The rest are in 256 shards, by their first byte,
// so a look-up reads a 256th of them.
import { sha256 } from "../core/hash.ts";
import type { Folder } from "./folder.ts";
import type { Change } from "./stage.ts";
import { type Observation, observeJson } from "./state.ts";

const MARK_BYTES = 8;
const MOST_RECENT = 3072;

interface Recent {
  /** Counts every mark, so that each commit leaves this file different from all before it. */
  total: number;
  marks: string[];
}

export function markOf(key: string): string {
  return sha256(key).slice(0, MARK_BYTES * 2);
}

export class Marks {
  /** It holds for as long as nobody has added a mark. */
  readonly observation: Observation;
  private readonly folder: string;
  private readonly recent: Recent;

  constructor(
    private readonly root: Folder,
    job: string,
  ) {
    this.folder = `memory/${job}/seen`;
    const { value, seen } = observeJson<Recent>(root, `${this.folder}/recent.json`);
    this.observation = seen;
    this.recent = value ?? { total: 0, marks: [] };
  }

  unseen(marks: string[]): Set<string> {
    const unseen = new Set(marks);
    for (const mark of this.recent.marks) unseen.delete(mark);
    if (this.recent.total === this.recent.marks.length) return unseen;
    for (const [path, wanted] of this.byShard([...unseen])) {
      const shard = this.root.read(path);
      for (const mark of wanted) if (shard && holds(shard, mark)) unseen.delete(mark);
    }
    return unseen;
  }

  /** Only the shards with most to gain are rewritten, so no one commit pays for them all. */
  adding(added: string[]): Change[] {
    const all = [...this.recent.marks, ...added];
    const waiting = [...this.byShard(all.length > MOST_RECENT ? all : [])];
    waiting.sort(([, a], [, b]) => a.length - b.length);
    const shards: Change[] = [];
    for (let left = all.length; left > MOST_RECENT;) {
      const [path = "", marks = []] = waiting.pop() ?? [];
      const parts = [this.root.read(path) ?? Buffer.alloc(0), Buffer.from(marks.join(""), "hex")];
      shards.push({ kind: "write", path, content: Buffer.concat(parts) });
      left -= marks.length;
    }
    const marks = shards.length > 0 ? waiting.flatMap(([, each]) => each) : all;
    const recent: Recent = { total: this.recent.total + added.length, marks };
    const path = `${this.folder}/recent.json`;
    return [...shards, { kind: "write", path, content: `${JSON.stringify(recent)}\n` }];
  }

  private byShard(marks: string[]): Map<string, string[]> {
    const shards = new Map<string, string[]>();
    for (const mark of marks) {
      const path = `${this.folder}/${mark.slice(0, 2)}`;
      const listed = shards.get(path);
      if (listed) listed.push(mark);
      else shards.set(path, [mark]);
    }
    return shards;
  }
}

/** A whole shard shares its first byte, so the search is for the other seven. */
function holds(shard: Buffer, mark: string): boolean {
  const rest = Buffer.from(mark.slice(2), "hex");
  for (let at = shard.indexOf(rest); at >= 0; at = shard.indexOf(rest, at + 1)) {
    if (at % MARK_BYTES === 1) return true;
  }
  return false;
}
