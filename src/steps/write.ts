import { Fault } from "../core/errors.ts";
import { type Json, prettyJson } from "../core/json.ts";
import { NULL } from "../core/shape.ts";
import { notationOf } from "../rig/state-rules.ts";
import { checkContent, CONTENT_KEYS, jsonLine } from "./content.ts";
import { defineKind } from "./kind.ts";

export const write = defineKind(
  {
    title: "write",
    description: "Replaces or creates a state file, at the commit.",
    type: "object",
    additionalProperties: false,
    required: ["path"],
    properties: {
      ...CONTENT_KEYS,
      json: {
        description:
          "Any value, as indented JSON, in place of `text`. In a `.jsonl` file, each item of a list is a line.",
      },
      create: { type: "boolean", default: false, description: "Fail if the file exists." },
    },
  },
  (args, checker) => {
    const content = checkContent(args, print, checker);
    return {
      shape: NULL,
      run(scope, context) {
        const { path, text } = content(scope);
        if (args.create && context.files.exists(path)) {
          throw new Fault(`state/${path} exists. Move it away, or drop "create: true"`);
        }
        context.files.write(path, text);
        context.note(path);
        return null;
      },
    };
  },
);

/** As `read` would give it back. */
function print(value: Json, path: string): string {
  return notationOf(path) === "lines" ? [value].flat().map(jsonLine).join("") : prettyJson(value);
}
