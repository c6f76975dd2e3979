import { NULL } from "../core/shape.ts";
import { notationOf } from "../rig/state-rules.ts";
import { checkContent, CONTENT_KEYS, jsonLine } from "./content.ts";
import { defineKind } from "./kind.ts";

export const append = defineKind(
  {
    title: "append",
    description: "Adds to the end of a state file, at the commit. Appends never conflict.",
    type: "object",
    additionalProperties: false,
    required: ["path"],
    properties: {
      ...CONTENT_KEYS,
      json: { description: "Any value, as one line of JSON, in place of `text`." },
    },
  },
  (args, checker) => {
    const content = checkContent(args, jsonLine, checker);
    if (notationOf(args.path) === "json") {
      checker.place
        .at("path")
        .complain('appending would break its JSON. Use "write", or a .jsonl file');
    }
    return {
      shape: NULL,
      run(scope, context) {
        const { path, text } = content(scope);
        context.files.append(path, text, args.text === undefined);
        context.note(path);
        return null;
      },
    };
  },
);
