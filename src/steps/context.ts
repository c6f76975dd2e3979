import type { Agent, IssueChoice, IssueWish, Patch } from "../core/agent.ts";
import type { Clock } from "../core/clock.ts";
import type { Http } from "../core/http.ts";
import type { Json } from "../core/json.ts";
import type { Outgoing, Testimony } from "../core/run.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Schema } from "../rig/schema.ts";

/** All that a running step can reach. The engine decides what stands behind each part. */
export interface StepContext {
  /** The step, with its item and round: `score[3].verdict`. */
  readonly place: string;
  /** Ends the attempt: its timeout, or a request to stop. */
  readonly signal: AbortSignal;
  readonly files: Files;
  readonly bookmarks: Bookmarks;
  readonly outside: Outside;
  /** Those that this attempt's agents have made, by their hash. */
  readonly patches: Map<string, Patch>;

  /** Gives an answer that is valid under the schema, from the journal if it is there. */
  ask(request: Request): Promise<Json>;
  /** Does the work, unless this run's journal has its result for this place and these inputs. */
  once<Result extends Json>(
    inputs: unknown,
    work: () => Promise<Result>,
    worth?: { paid: boolean },
  ): Promise<Result>;
  /** Takes the first free issue that `isDone` does not rule out, for as long as this run is open. */
  claim(wish: IssueWish, isDone: (issue: number) => Promise<boolean>): Promise<IssueChoice>;

  /** Stages a message, which goes out after the commit. */
  send(message: Outgoing): void;
  /** Makes the whole commit wait for a person, for so long. */
  hold(message: string, forMs: number): void;
  decide(decision: { approved: boolean; reason: string; proposal: Json }): void;
  /** Says in a few words what the step did, for the terminal and for `show`. */
  note(detail: string): void;
  /** Keeps something of an agent's doings in the journal, at once. */
  transcribe(testimony: Testimony): void;
  /** The run goes on, but someone must hear of this: it shows in `status`, and is alerted. */
  warn(problem: string): void;
  /** The run goes on without an item. That is worth a line in the report, and no alert. */
  tolerate(problem: string): void;

  /** Runs one step of a body, in a context of its own. */
  step<Result>(
    step: { name: string; kind: string },
    work: (context: StepContext) => Result | Promise<Result>,
  ): Promise<Result>;
  /** For one item or round. What it stages is its own until it is kept. */
  branch(number: number): Branch;
}

export interface Branch {
  context: StepContext;
  keep(): void;
  drop(): void;
}

export interface Outside {
  http: Http;
  secrets: Secrets;
  clock: Clock;
  agent: Agent;
  /** Set in a replay that may use only what the journal has. */
  sealed?: string;
}

/** The state files, as this run's own changes leave them. Every call obeys the file policy. */
export interface Files {
  read(path: string): StateFile | undefined;
  /** Sorted by name. */
  glob(pattern: string, last?: number): StateFile[];
  exists(path: string): boolean;
  /** Every file that the job may read, whatever it holds. */
  readable(): { path: string; bytes: Buffer }[];
  /** Any bytes. Null deletes the file. */
  put(path: string, bytes: Buffer | null): void;
  write(path: string, text: string): void;
  /** `ownLine` first ends the file's last line, if it is open. */
  append(path: string, text: string, ownLine: boolean): void;
}

export type StateFile = { path: string; text: string; json: Json };

/** How far the job has got with its sources. Each change is part of the commit. */
export interface Bookmarks {
  /** The first `max` items whose keys are new, without repeats. Those are then marked. */
  takeUnseen(items: { item: Json; key: string }[], max: number): Json[];
  /** Takes back the mark of an item that was not dealt with after all. */
  unmark(item: Json): void;
  cursor(name: string): Json;
  moveCursor(name: string, cursor: Json): void;
}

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
