import type { IssueChoice, IssueWish, Patch } from "../core/agent.ts";
import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Outgoing, Testimony } from "../core/run.ts";
import {
  type Bookmarks,
  type Branch,
  type Files,
  type Outside,
  type Request,
  type StepContext,
  Stop,
} from "../steps/context.ts";
import { Refusal } from "../steps/stop.ts";
import { answer } from "./answers.ts";
import type { Attempt } from "./attempt.ts";
import { bookmarksOf } from "./bookmarks.ts";
import { claimIssue } from "./claiming.ts";
import { Draft } from "./draft.ts";
import { once } from "./once.ts";
import { Workspace } from "./workspace.ts";

/** A fault that already names the step in which it arose. */
class StepFault extends Fault {}

/** Joins one step to its attempt. */
export class Context implements StepContext {
  readonly files: Files;
  readonly bookmarks: Bookmarks;
  readonly outside: Outside;
  readonly patches: Map<string, Patch>;
  private detail = "";

  constructor(
    private readonly attempt: Attempt,
    private readonly draft: Draft,
    readonly signal: AbortSignal,
    readonly place = "",
  ) {
    this.files = new Workspace(attempt.parts.rig, attempt.job.policy, attempt.view, draft);
    this.bookmarks = bookmarksOf(attempt, draft);
    this.outside = attempt.parts;
    this.patches = attempt.patches;
  }

  ask(request: Request): Promise<Json> {
    return answer(this.attempt, this, request);
  }

  once<Result extends Json>(
    inputs: unknown,
    work: () => Promise<Result>,
    worth?: { paid: boolean },
  ): Promise<Result> {
    return once(this.attempt, { place: this.place, inputs, paid: worth?.paid }, work);
  }

  claim(wish: IssueWish, isDone: (issue: number) => Promise<boolean>): Promise<IssueChoice> {
    return claimIssue(this.attempt, wish, isDone);
  }

  send(message: Outgoing): void {
    this.draft.messages.push(message);
  }

  hold(message: string, forMs: number): void {
    this.draft.holds.push({ message, forMs });
  }

  decide({ approved, reason, proposal }: Parameters<StepContext["decide"]>[0]): void {
    const decision = { place: this.place, approved, reason };
    this.attempt.decisions.push(decision);
    this.attempt.memory.note({ type: "decision", ...decision, proposal });
    this.note(`${approved ? "approved" : "rejected"}: ${reason}`);
  }

  note(detail: string): void {
    this.detail = detail;
  }

  transcribe(testimony: Testimony): void {
    this.attempt.memory.write({ ...testimony, place: this.place });
  }

  warn(problem: string): void {
    const warning = this.attempt.parts.secrets.maskError(`${this.place}: ${problem}`);
    this.attempt.warnings.push(warning);
  }

  tolerate(problem: string): void {
    this.attempt.tolerated.push(problem);
  }

  branch(number: number): Branch {
    const fork = new Draft(this.draft);
    return {
      context: new Context(this.attempt, fork, this.signal, `${this.place}[${number}]`),
      keep: () => this.draft.merge(fork),
      drop: () => fork.drop(),
    };
  }

  async step<Result>(
    { name, kind }: { name: string; kind: string },
    work: (context: StepContext) => Result | Promise<Result>,
  ): Promise<Result> {
    const { parts, memory } = this.attempt;
    const place = this.place === "" ? name : `${this.place}.${name}`;
    const inner = new Context(this.attempt, this.draft, this.signal, place);
    let ok = true;
    parts.progress({ type: "step", place, kind });
    try {
      this.signal.throwIfAborted();
      return await work(inner);
    } catch (error) {
      ok = error instanceof Stop;
      if (!(error instanceof Fault || error instanceof Stop)) throw error;
      inner.note(parts.secrets.maskError(error.message));
      const named = error instanceof StepFault || error instanceof Refusal || error instanceof Stop;
      throw named ? error : new StepFault(`${place}: ${inner.detail}`, error);
    } finally {
      memory.note({ type: "step", place, kind, detail: inner.detail });
      parts.progress({ type: "stepped", place, kind, detail: inner.detail, ok });
    }
  }
}
