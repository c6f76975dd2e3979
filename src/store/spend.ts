import writeFileAtomic from "write-file-atomic";
import type { OpenFile } from "../core/disk.ts";
import type { Folder } from "./folder.ts";

export interface Amount {
  tokens: number;
  cost: number;
}

/**
 * A change to one day's spend. A reservation adds its worst case, and is in flight until `until`;
 * the line that settles it, with the same `id`, adds the difference.
 */
export interface SpendLine extends Amount {
  id: string;
  date: string;
  until?: number;
}

export interface MonthSpend {
  /** How much of the log is counted here. */
  offset: number;
  days: Record<string, Amount>;
  inFlight: Record<string, SpendLine>;
}

const HINT_EVERY_BYTES = 16 * 1024;

/**
 * One month's spend, as a log that all processes append to. The kernel puts their lines in one
 * order, so each can see exactly what was reserved before it, with no lock.
 */
export class SpendLog {
  private readonly path: string;
  private readonly totals: MonthSpend;
  private hintedOffset: number;
  private file: OpenFile | undefined;

  constructor(
    private readonly root: Folder,
    month: string,
  ) {
    this.path = `spend/${month}.jsonl`;
    this.totals = this.readHint() ?? { offset: 0, days: {}, inFlight: {} };
    this.hintedOffset = this.totals.offset;
  }

  append(line: SpendLine): void {
    this.file ??= this.root.disk.append(this.root.path(this.path));
    // The leading newline cuts this line off from a torn one. A short write is made again whole,
    // since another process's line may already follow it.
    const bytes = Buffer.from(`\n${JSON.stringify(line)}`);
    while (this.file.write(bytes) < bytes.length);
  }

  /** The totals so far, or up to and including the reservation `lastId`. */
  read(lastId?: string): MonthSpend {
    const { totals } = this;
    const text = this.root.read(this.path, totals.offset)?.toString("latin1") ?? "";
    const lines = text.split(/(?=\n)/);
    for (const [index, raw] of lines.entries()) {
      const line = parseLine(raw);
      // The last line may be one that is still being written.
      if (!line && index === lines.length - 1) break;
      totals.offset += raw.length;
      if (line) this.count(line);
      if (line && line.id === lastId) break;
    }
    return totals;
  }

  /** Makes this process's lines durable, and saves later ones from reading the whole log. */
  close(nowMs: number): void {
    if (!this.file) return;
    this.file.sync();
    this.file.close();
    this.file = undefined;
    // Whoever left a hint had synced the log's name.
    if (this.hintedOffset === 0) this.root.sync("spend");
    if (this.totals.offset - this.hintedOffset < HINT_EVERY_BYTES) return;
    const live = Object.entries(this.totals.inFlight).filter(([, { until = 0 }]) => until > nowMs);
    const hint = JSON.stringify({ ...this.totals, inFlight: Object.fromEntries(live) });
    try {
      writeFileAtomic.sync(this.root.path(`${this.path}.hint`), hint, { fsync: false });
      this.hintedOffset = this.totals.offset;
    } catch {
      // A hint is only a shortcut, and one that is cut short does not parse.
    }
  }

  private count(line: SpendLine): void {
    const day = (this.totals.days[line.date] ??= { tokens: 0, cost: 0 });
    day.tokens += line.tokens;
    day.cost = Number((day.cost + line.cost).toFixed(9));
    if (line.until === undefined) Reflect.deleteProperty(this.totals.inFlight, line.id);
    else this.totals.inFlight[line.id] = line;
  }

  private readHint(): MonthSpend | undefined {
    const hint = parseLine<MonthSpend>(this.root.read(`${this.path}.hint`)?.toString() ?? "");
    return hint && hint.offset <= (this.root.stat(this.path)?.size ?? 0) ? hint : undefined;
  }
}

export function monthTotal({ days }: MonthSpend): Amount {
  return Object.values(days).reduce(
    (sum, day) => ({ tokens: sum.tokens + day.tokens, cost: sum.cost + day.cost }),
    { tokens: 0, cost: 0 },
  );
}

function parseLine<Value = SpendLine>(text: string): Value | undefined {
  try {
    return text.endsWith("}") ? (JSON.parse(text) as Value) : undefined;
  } catch {
    return undefined;
  }
}
