import type { PullRequest, Ruling } from "./agent.ts";
import type { Json } from "./json.ts";
import type { ModelSettings, Tokens, Turn } from "./model.ts";

export type Outcome =
  | "committed"
  | "skipped"
  | "failed"
  | "missed"
  | "blocked"
  | "busy"
  | "waiting"
  | "running"
  | "interrupted";

export interface Usage extends Tokens {
  cost: number;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  // Rounding keeps a sum of many small costs free of floating-point dust.
  const cost = Number((a.cost + b.cost).toFixed(9));
  return { input: a.input + b.input, output: a.output + b.output, cost };
}

export function priced(tokens: Tokens, price: ModelSettings["price"]): Usage {
  const cost = price ? (tokens.input * price.input + tokens.output * price.output) / 1e6 : 0;
  return { ...tokens, cost };
}

/** A run as `--json` prints it. */
export interface RunSummary {
  id: string;
  job: string;
  /** ISO, with the job's offset. */
  slot: string;
  outcome: Outcome;
  reason: string | null;
  attempts: number;
  usage: Usage;
  /** The state files that it changed. */
  files: string[];
}

/** A run as the root keeps it. */
export interface RunRecord extends RunSummary {
  /** When the outcome was recorded, and in which ledger record. */
  ended?: string;
  ledger?: number;
  /** The rig's git commit. */
  commit?: string | null;
  models?: string[];
  decisions?: Decision[];
  /** How many answers were refused. The journal has them. */
  malformed?: number;
  /** What went wrong without failing it. */
  warnings?: string[];
  /** Why items of an `optional` loop failed, while others did not. */
  tolerated?: string[];
  /** A pause or `after` skipped it, and not its own steps. */
  passedOver?: boolean;
  /** It failed for an outage or a spent budget, and not for what it was working on. */
  general?: boolean;
}

export interface Decision {
  place: string;
  approved: boolean;
  reason: string;
}

export function summarise(run: RunSummary): RunSummary {
  const { id, job, slot, outcome, reason, attempts, usage, files } = run;
  return { id, job, slot, outcome, reason, attempts, usage, files };
}

/** One paid call to a model. It has either a `value` or a `problem`. */
export interface CallEntry {
  type: "call";
  /** The step, with its item and round. */
  place: string;
  /** A hash of the question as first put, which its repairs share. */
  key: string;
  model: string;
  system: string | undefined;
  turns: Turn[];
  text: string;
  value?: Json;
  problem?: string;
  /** The problem is one that a repair cannot mend. */
  stopped?: boolean;
  usage: Usage;
}

/** What a step that is no model call found out, kept so that a later attempt sees the same. */
export interface ResultEntry {
  type: "result";
  place: string;
  /** A hash of the step's inputs. */
  key: string;
  value: Json;
  /** It took an agent's work, so it is worth as much as a model's answer. */
  paid?: boolean;
}

/** Something that an attempt read from the root. */
export interface SawEntry {
  type: "saw";
  what: "file" | "list" | "unseen" | "cursor";
  name: string;
  value: Json;
}

export interface Outgoing {
  /** A channel, or for a pull request a repo. */
  to: string;
  text: string;
  pull?: PullRequest;
}

/** What a run would commit, as a person is shown it. Null stands for no file. */
export interface Proposal {
  changes: { path: string; append: boolean; before: string | null; after: string | null }[];
  messages: Outgoing[];
}

/** What an agent printed, or what it asked leave for. */
export type Testimony = { type: "transcript"; text: string } | ({ type: "permission" } & Ruling);

export type JournalEntry =
  /** `replaces` is the ledger number of the outcome that the run had when it was taken up. */
  | { type: "attempt"; number: number; replaces?: number }
  | CallEntry
  | ResultEntry
  | SawEntry
  | ({ place: string } & Testimony)
  | ({ type: "message" } & Outgoing)
  | { type: "step"; place: string; kind: string; detail: string }
  | ({ type: "decision"; proposal: Json } & Decision)
  /** An attempt ended badly. A `free` one does not count against `retry.attempts`. */
  | { type: "error"; message: string; free?: boolean; notBeforeMs?: number; general?: boolean };

export type Stamped<Entry = JournalEntry> = Entry & { at: string };
