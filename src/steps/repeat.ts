import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { ANY, objectOf } from "../core/shape.ts";
import { plural } from "../core/text.ts";
import { STEPS } from "../rig/job-format.ts";
import type { Scope } from "../template/helpers.ts";
import { defineKind } from "./kind.ts";

export const repeat = defineKind(
  {
    title: "repeat",
    description:
      "Runs steps again and again. They see the last round's results as `previous`, which is " +
      "null at first. Gives the last round's results, by id.",
    type: "object",
    additionalProperties: false,
    required: ["max", "steps"],
    properties: {
      max: {
        type: "integer",
        minimum: 1,
        maximum: LIMITS.items,
        description: "The most rounds. Reaching it with `until` still false fails the run.",
      },
      until: { type: "string", description: "An expression that sees the round's results." },
      steps: STEPS,
    },
  },
  (args, checker) => {
    const steps = checker.at("steps");
    // `previous` has the shape of the body's own results, which only a first look can tell.
    const { fields } = steps.also({ previous: ANY }).body(args.steps, 0);
    const previous = objectOf(fields);
    const body = steps.also({ previous }).body(args.steps, args.max);
    const until = checker
      .at("until")
      .also({ previous, ...body.fields })
      .condition(args.until ?? false);
    return {
      shape: objectOf(body.fields),
      async run(outer, context) {
        let results: Record<string, Json> | null = null;
        for (let round = 1; round <= args.max; round++) {
          const scope: Scope = { ...outer, previous: results };
          const branch = context.branch(round);
          results = await body.run(scope, branch.context).finally(() => branch.keep());
          context.note(plural(round, "round"));
          if (until.render({ ...scope, ...results })) return results;
        }
        if (args.until === undefined) return results;
        const rounds = plural(args.max, "round");
        throw new Fault(`"${args.until}" is still false after ${rounds}. Raise "max", or ease it`);
      },
    };
  },
);
