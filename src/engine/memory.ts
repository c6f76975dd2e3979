import type { CallEntry, JournalEntry, ResultEntry, RunRecord } from "../core/run.ts";
import { type JournalWriter, tally, type Tally } from "../store/journal.ts";

/** `notBeforeMs` is a Retry-After, which binds later processes too. */
type Setback = Extract<JournalEntry, { type: "error" }>;

/** A run's journal, with what the engine needs to know of it at hand. */
export class Memory {
  private readonly entries: JournalEntry[] = [];
  private readonly calls = new Map<string, CallEntry[]>();
  private readonly results = new Map<string, ResultEntry>();
  /** Whether the entries being taken in were written since the run's last outcome. */
  private current = false;
  /** Since that outcome: the attempts that count, and how the latest of them ended. */
  spent = 0;
  lastError: Setback | undefined;

  constructor(
    past: JournalEntry[],
    private readonly writer: JournalWriter,
    private readonly replaces: RunRecord | undefined,
  ) {
    for (const entry of past) this.take(entry);
  }

  /** The calls that have been paid for this question, the first first. */
  callsFor(place: string, key: string): CallEntry[] {
    return this.calls.get(`${place} ${key}`) ?? [];
  }

  resultFor(place: string, key: string): ResultEntry | undefined {
    return this.results.get(`${place} ${key}`);
  }

  beginAttempt(): number {
    const number = this.tally().attempts + 1;
    this.write({ type: "attempt", number, replaces: this.replaces?.ledger });
    return number;
  }

  /** What was paid for is durable before anything is built on it. */
  write(entry: JournalEntry): void {
    this.writer.write(entry, entry.type === "call" || (entry.type === "result" && entry.paid));
    this.take(entry);
  }

  setBack(setback: Omit<Setback, "type">): void {
    this.write({ type: "error", ...setback });
  }

  note(entry: JournalEntry): void {
    this.writer.note(entry);
  }

  tally(): Tally {
    return tally(this.entries);
  }

  flush(): void {
    this.writer.flush();
  }

  private take(entry: JournalEntry): void {
    // Whoever runs a failed slot again wants a new try at what failed it, and a new look outside.
    const forgotten = !this.current && this.replaces?.outcome === "failed";
    this.entries.push(entry);
    if (entry.type === "attempt") {
      this.current = entry.replaces === this.replaces?.ledger;
      if (this.current) this.spent += 1;
      this.lastError = undefined;
    } else if (entry.type === "error" && this.current) {
      if (entry.free) this.spent -= 1;
      this.lastError = entry;
    } else if (entry.type === "result" && (entry.paid || !forgotten)) {
      this.results.set(`${entry.place} ${entry.key}`, entry);
    } else if (entry.type === "call") {
      if (entry.problem !== undefined && forgotten) return;
      const { place, key } = entry;
      this.calls.set(`${place} ${key}`, [...this.callsFor(place, key), entry]);
    }
  }
}
