import { mapValues } from "../core/shape.ts";
import { KINDS } from "../steps/kinds.ts";

/** The keys of a step. What stands under its kind is checked by that kind's own format. */
export const STEP_FORMAT = {
  title: "the step",
  type: "object",
  additionalProperties: false,
  properties: {
    id: {
      type: "string",
      pattern: "^[A-Za-z][A-Za-z0-9_-]{0,47}$",
      patternErrorMessage: "a name that starts with a letter, then letters, digits, - or _",
      description: "The name by which later templates see the result.",
    },
    if: {
      type: ["string", "boolean"],
      description: "An expression. If it is false, the step is passed over and gives null.",
    },
    ...mapValues(KINDS, () => true),
  },
} as const;
