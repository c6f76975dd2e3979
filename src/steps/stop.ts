import { Fault } from "../core/errors.ts";
import { NULL } from "../core/shape.ts";
import { Stop } from "./context.ts";
import { defineKind, type StepKind } from "./kind.ts";

export const done = stopping(
  "done",
  "Stops here, for this reason, and commits what is staged.",
  (reason) => new Stop("committed", reason),
);

export const skip = stopping(
  "skip",
  "Stops here, for this reason, and commits nothing. The run is `skipped`.",
  (reason) => new Stop("skipped", reason),
);

export const fail = stopping(
  "fail",
  "Stops here, for this reason, and commits nothing. The run is `failed`, with no retry.",
  (reason) => new Refusal(reason),
);

/** The job's own verdict, whose words are the run's whole reason. */
export class Refusal extends Fault {}

function stopping(title: string, description: string, ending: (reason: string) => Error): StepKind {
  const patternErrorMessage = `a reason, as in "${title}: nothing new"`;
  return defineKind(
    { title, description, type: "string", patternErrorMessage },
    (args, checker) => {
      const reason = checker.text(args);
      return {
        shape: NULL,
        run(scope) {
          throw ending(reason.render(scope));
        },
      };
    },
  );
}
