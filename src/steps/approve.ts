import { parseDuration } from "../core/duration.ts";
import { NULL } from "../core/shape.ts";
import { DURATION } from "../rig/format.ts";
import { defineKind } from "./kind.ts";

const EXPIRES = "7d";

export const approve = defineKind(
  {
    title: "approve",
    description:
      "Wherever it stands, holds the run's whole commit, messages included, until a person " +
      "approves that exact change.",
    type: "object",
    additionalProperties: false,
    properties: {
      message: { type: "string", description: "What the person is asked." },
      expires: {
        ...DURATION,
        default: EXPIRES,
        description: "Unanswered for so long, it is a no.",
      },
    },
  },
  (args, checker) => {
    const template = checker.at("message").text(args.message ?? "Commit this?");
    return {
      shape: NULL,
      run(scope, context) {
        const message = template.render(scope).trim();
        context.hold(message, parseDuration(args.expires ?? EXPIRES));
        context.note(message);
        return null;
      },
    };
  },
);
