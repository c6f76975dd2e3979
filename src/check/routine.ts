// Runs a function of a process module. Each call that it makes is checked and run as a step.
import { AsyncLocalStorage } from "node:async_hooks";
import { Fault, messageOf } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { ANY, mapValues } from "../core/shape.ts";
import { type StepContext, Stop } from "../steps/context.ts";
import type { Body } from "../steps/kind.ts";
import { KINDS } from "../steps/kinds.ts";
import { Refusal } from "../steps/stop.ts";
import type { Scope } from "../template/helpers.ts";
import { checkAction } from "./body.ts";
import type { Setting } from "./checker.ts";
import { contained, untilAborted } from "./containment.ts";
import { LiteralChecker, type Routine } from "./literal-checker.ts";

/** Whose routine is running. */
const running = new AsyncLocalStorage<Calls>();

export function routineBody(routine: Routine, setting: Setting, file: string): Body {
  return {
    fields: {},
    async run(outer, context) {
      const calls = new Calls(outer, context, setting, file);
      try {
        const work = (): unknown => running.run(calls, routine, calls.step());
        // The module's top routine has no place of its own.
        if (context.place === "") await contained(file, context.signal, work);
        else await untilAborted(work, context.signal);
      } catch (error) {
        throw calls.thrown.has(error) || context.signal.aborted ? error : crash(error, file);
      } finally {
        await calls.settled();
      }
      return calls.finish();
    },
  };
}

/** The calls that one routine makes. */
class Calls {
  /** What the engine threw, as opposed to the module's own bugs. */
  readonly thrown = new Set<unknown>();
  private readonly results: Record<string, Json> = {};
  private readonly counts = new Map<string, number>();
  /** Each call that is under way, or has failed with nobody listening. */
  private readonly pending = new Set<Promise<Json>>();
  /** What ends the run even if the module has caught it, or has never awaited it. */
  private ending: { error: unknown } | undefined;
  private readonly parent = running.getStore();

  constructor(
    private readonly outer: Scope,
    private readonly context: StepContext,
    private readonly setting: Setting,
    private readonly file: string,
  ) {}

  /** What the routine is given: all that templates see, and a function for each kind. */
  step(): object {
    const kinds = mapValues(KINDS, (_, kind) => (...given: unknown[]) => {
      const named = given.length > 1 && typeof given[0] === "string";
      const [args = {}, names] = named ? given.slice(1) : given;
      const owner = this.innermost();
      const id = named ? (given[0] as string) : undefined;
      return owner.watched(owner.call(kind, id, args, names as Scope));
    });
    return { ...this.outer, ...kinds };
  }

  async settled(): Promise<void> {
    for (const outcome of await Promise.allSettled(this.pending)) {
      if (outcome.status === "rejected") this.ending ??= { error: outcome.reason };
    }
  }

  finish(): Record<string, Json> {
    if (this.ending) throw this.ending.error;
    return this.results;
  }

  /** A loop's body may use the `step` from outside it. What that stages is still the item's. */
  private innermost(): Calls {
    const current = running.getStore();
    let above = current;
    while (above && above !== this) above = above.parent;
    return above && current ? current : this;
  }

  /** A step that fails must fail the run even if the module forgot to await it. */
  private watched(call: Promise<Json>): Promise<Json> {
    this.pending.add(call);
    const over = (): boolean => this.pending.delete(call);
    call.then(over, () => undefined);
    const heard = (): Promise<Json> => {
      call.catch(over);
      return call;
    };
    return {
      then: (fulfilled, rejected) => heard().then(fulfilled, rejected),
      catch: (rejected) => heard().catch(rejected),
      finally: (last) => heard().finally(last),
      [Symbol.toStringTag]: "Promise",
    };
  }

  private async call(
    kind: string,
    id: string | undefined,
    args: unknown,
    names?: Scope,
  ): Promise<Json> {
    // A loop calls one id again and again, and each call needs a place of its own in the journal.
    const count = (this.counts.get(id ?? kind) ?? 0) + 1;
    this.counts.set(id ?? kind, count);
    const name = id === undefined ? `${kind}#${count}` : count > 1 ? `${id}[${count}]` : id;
    const scope = { ...this.outer, ...this.results, ...names };
    try {
      if (this.ending) throw this.ending.error;
      const result = await this.context.step({ name, kind }, (inner) => {
        const nested = (routine: Routine): Body => routineBody(routine, this.setting, this.file);
        const checker = LiteralChecker.of(
          this.setting,
          mapValues(scope, () => ANY),
          kind,
          nested,
        );
        const action = checkAction(kind, plain(args), checker);
        checker.throwIfWrong();
        return action.run(scope, inner);
      });
      if (id !== undefined) this.results[id] = result;
      return result;
    } catch (error) {
      this.thrown.add(error);
      const final = error instanceof Stop || error instanceof Refusal || !(error instanceof Fault);
      if (final) this.ending ??= { error };
      throw error;
    }
  }
}

/** Arguments as YAML would have given them. Items keep their identity, which `unseen` goes by. */
function plain(args: unknown): Json {
  if (typeof args !== "object" || args === null) return args as Json;
  const entries = Object.entries(args).flatMap(([key, value]: [string, unknown]) => {
    if (value === undefined) return [];
    if (typeof value === "function") return [[key, [value]]];
    return [[key, key === "items" ? (value ?? []) : (JSON.parse(JSON.stringify(value)) as Json)]];
  });
  return Object.fromEntries(entries) as Json;
}

function crash(error: unknown, file: string): Fault {
  if (error instanceof Fault) return error;
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const line = /^:\d+/.exec(stack.split(file.replace(/^\.\//, ""))[1] ?? "")?.[0] ?? "";
  return new Fault(`${file}${line}: ${messageOf(error)}`);
}
