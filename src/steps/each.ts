import { Fault } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { BOOLEAN, listOf, objectOf, TEXT } from "../core/shape.ts";
import { grouped, plural } from "../core/text.ts";
import { STEPS } from "../rig/job-format.ts";
import type { StepContext } from "./context.ts";
import { leaveUnseen, runItems } from "./each-loop.ts";
import { checkItems, ITEMS, lower, mayBeMarked } from "./items.ts";
import { defineKind } from "./kind.ts";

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
    const loop = {
      body,
      parallel: args.parallel ?? 1,
      optional: args.optional ?? false,
      marked: mayBeMarked(items.item),
    };
    return {
      shape: listOf(objectOf({ ...body.fields, item: items.item, ok: BOOLEAN, error: TEXT }), most),
      async run(scope, context) {
        const all = items.render(scope);
        const taken = all.slice(0, args.max);
        if (taken.length > LIMITS.items) {
          throw new Fault(`there are over ${grouped(LIMITS.items)} items. Set a lower "max"`);
        }
        leaveUnseen(loop, all.slice(taken.length), context);
        const results = await runItems(loop, taken, scope, context);
        report(results, all.length - taken.length, context);
        return results;
      },
    };
  },
);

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
  } else {
    for (const error of errors) context.tolerate(error);
  }
}
