import { Fault } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { BOOLEAN, listOf, mapValues, objectOf, TEXT } from "../core/shape.ts";
import { grouped, plural } from "../core/text.ts";
import { STEPS } from "../rig/job-format.ts";
import type { Scope } from "../template/helpers.ts";
import { type Branch, type StepContext, Stop } from "./context.ts";
import { checkItems, ITEMS, lower } from "./items.ts";
import { type Body, defineKind } from "./kind.ts";

export const each = defineKind(
  {
    title: "each",
    description:
      "Runs steps for each item, which they see as `item`. Gives, in the items' order, " +
      "`{item, ok, error}` with each step's result under its id.",
    type: "object",
    additionalProperties: false,
    required: ["items", "steps"],
    properties: {
      items: ITEMS,
      max: { type: "integer", minimum: 1, description: "How many to take. The rest stay unseen." },
      parallel: {
        type: "integer",
        minimum: 1,
        maximum: 256,
        default: 1,
        description: "How many at once. Above 1, items do not see each other's changes.",
      },
      optional: {
        type: "boolean",
        default: false,
        description: "An item that fails stages nothing and stays unseen, and the run goes on.",
      },
      steps: STEPS,
    },
  },
  (args, checker) => {
    const items = checkItems(args.items, checker);
    const most = lower(items.most, args.max);
    const inner = checker.at("steps").also({ item: items.item });
    const body = inner.body(args.steps, most ?? LIMITS.items);
    for (const id of ["ok", "error"].filter((name) => Object.hasOwn(body.fields, name))) {
      inner.place.complain(`each item's result has its own "${id}". Give that step another id`);
    }
    const loop = { body, parallel: args.parallel ?? 1, optional: args.optional ?? false };
    return {
      shape: listOf(objectOf({ ...body.fields, item: items.item, ok: BOOLEAN, error: TEXT }), most),
      async run(scope, context) {
        const all = items.render(scope);
        const taken = all.slice(0, args.max);
        if (taken.length > LIMITS.items) {
          throw new Fault(`there are over ${grouped(LIMITS.items)} items. Set a lower "max"`);
        }
        for (const item of all.slice(taken.length)) context.bookmarks.unmark(item);
        const results = await runItems(loop, taken, scope, context);
        report(results, all.length - taken.length, context);
        return results;
      },
    };
  },
);

interface Loop {
  body: Body;
  parallel: number;
  optional: boolean;
}

interface Turn {
  branch: Branch;
  results?: Record<string, Json>;
  error?: unknown;
}

async function runItems(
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
      context.bookmarks.unmark(item);
      const nothing = mapValues(body.fields, () => null);
      return void concluded.push({ ...nothing, item, ok: false, error: error.message });
    }
    // `done` commits what came before it, and not the marks of the items that it cut off.
    for (const later of turns.slice(concluded.length + 1)) later.branch.drop();
    for (const later of items.slice(concluded.length + 1)) context.bookmarks.unmark(later);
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
        turn.error = error;
        halted ||= !tolerated(error);
      }
      if (parallel === 1) conclude(turn);
    }
  }

  await Promise.all(Array.from({ length: Math.min(parallel, items.length) }, work));
  if (parallel > 1) turns.forEach(conclude);
  return concluded;
}

function report(results: JsonObject[], left: number, context: StepContext): void {
  const errors = results.flatMap(({ error }) => (typeof error === "string" ? [error] : []));
  const facts = [
    plural(results.length, "item"),
    ...(errors.length > 0 ? [`${errors.length} failed`] : []),
    ...(left > 0 ? [`${left} over max`] : []),
  ];
  context.note(facts.join(", "));
  // A revoked key fails every item, and must not pass for a quiet day.
  if (errors.length > 0 && errors.length === results.length) {
    context.warn(`every item failed, the first with: ${errors[0]}`);
  }
}
