import type { Json } from "../core/json.ts";
import type { Schema } from "../rig/schema.ts";

/** All that a running step can reach. The engine decides what stands behind each part. */
export interface StepContext {
  /** The step, with its item and round: `score[3].verdict`. */
  readonly place: string;
  /** Ends the attempt: its timeout, or a request to stop. */
  readonly signal: AbortSignal;
  readonly files: Files;
  /** Gives an answer that is valid under the schema, from the journal if it is there. */
  ask(request: Request): Promise<Json>;
  decide(decision: { approved: boolean; reason: string; proposal: Json }): void;
  /** Says in a few words what the step did, for the terminal and for `show`. */
  note(detail: string): void;
  /** Runs one step of a body, in a context of its own. */
  step<Result>(
    step: { name: string; kind: string },
    work: (context: StepContext) => Result | Promise<Result>,
  ): Promise<Result>;
}

/** The state files, as this run's own changes leave them. Every call obeys the file policy. */
export interface Files {
  read(path: string): StateFile | undefined;
  /** Sorted by name. */
  glob(pattern: string, last?: number): StateFile[];
  exists(path: string): boolean;
  write(path: string, text: string): void;
  /** `ownLine` first ends the file's last line, if it is open. */
  append(path: string, text: string, ownLine: boolean): void;
}

export type StateFile = { path: string; text: string; json: Json };

export interface Request {
  model: string;
  system: string | undefined;
  prompt: string;
  schema: Schema;
  maxTokens: number;
  repairs: number;
}

/** Thrown by `done` and `skip` to end a run early and well. */
export class Stop extends Error {
  constructor(
    readonly outcome: "committed" | "skipped",
    reason: string,
  ) {
    super(reason);
  }
}
