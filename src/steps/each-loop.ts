// Runs the body of an `each` for its items, and decides what each of them leaves behind.
import { Fault } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { mapValues } from "../core/shape.ts";
import type { Scope } from "../template/helpers.ts";
import { type Branch, type StepContext, Stop } from "./context.ts";
import type { Body } from "./kind.ts";

interface Loop {
  body: Body;
  parallel: number;
  optional: boolean;
  /** Its items may have come through `unseen`. */
  marked: boolean;
}

interface Turn {
  branch: Branch;
  results?: Record<string, Json>;
  error?: unknown;
}

export async function runItems(
  loop: Loop,
  items: Json[],
  scope: Scope,
  context: StepContext,
): Promise<JsonObject[]> {
  const { body, parallel, optional } = loop;
  const tolerated = (error: unknown): error is Fault =>
    optional && error instanceof Fault && !error.general && !context.signal.aborted;
  const turns: Turn[] = [];
  const concluded: JsonObject[] = [];
  let halted = false;

  /** Always in the items' order, so that what is staged never depends on which answer came first. */
  function conclude({ branch, results, error }: Turn): void {
    const item = items[concluded.length] ?? null;
    if (results || error instanceof Stop) branch.keep();
    else branch.drop();
    if (results) return void concluded.push({ ...results, item, ok: true, error: null });
    if (tolerated(error)) {
      leaveUnseen(loop, [item], context);
      const nothing = mapValues(body.fields, () => null);
      return void concluded.push({ ...nothing, item, ok: false, error: error.message });
    }
    // `done` commits what came before it, and not the marks of the items that it cut off.
    for (const later of turns.slice(concluded.length + 1)) later.branch.drop();
    leaveUnseen(loop, items.slice(concluded.length + 1), context);
    throw error;
  }

  // After a failure no item starts, but those under way finish: their answers are being paid for.
  async function work(): Promise<void> {
    while (!halted && turns.length < items.length) {
      const item = items[turns.length];
      const turn: Turn = { branch: context.branch(turns.length + 1) };
      turns.push(turn);
      try {
        turn.results = await body.run({ ...scope, item }, turn.branch.context);
      } catch (error) {
        if (tolerated(error)) await noteFailure(turn.branch.context, item, error);
        turn.error = (optional && (await pastFailure(turn.branch.context, item, error))) || error;
        halted ||= !tolerated(turn.error);
      }
      if (parallel === 1) conclude(turn);
    }
  }

  await Promise.all(Array.from({ length: Math.min(parallel, items.length) }, work));
  if (parallel > 1) turns.forEach(conclude);
  return concluded;
}

export function leaveUnseen({ marked }: Loop, items: Json[], { bookmarks }: StepContext): void {
  if (marked) for (const item of items) bookmarks.unmark(item);
}

/** A later attempt tries the item again, so only a replay ever reads this. */
async function noteFailure(context: StepContext, item: unknown, error: Fault): Promise<void> {
  if (context.outside.sealed !== undefined) return;
  await context.once(["failed", item], () => Promise.resolve(error.message));
}

/** A replay finds no result for an item that failed in the run, and it must fail as it did then. */
async function pastFailure(
  context: StepContext,
  item: unknown,
  error: unknown,
): Promise<Fault | undefined> {
  if (context.outside.sealed === undefined || !(error instanceof Fault && error.general)) {
    return undefined;
  }
  return context
    .once<string>(["failed", item], () => Promise.reject(error))
    .then(
      (message) => new Fault(message),
      () => undefined,
    );
}
