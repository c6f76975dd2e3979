import { Fault } from "../core/errors.ts";
import { prettyJson } from "../core/json.ts";
import { NULL } from "../core/shape.ts";
import { checkContent, CONTENT_KEYS } from "./content.ts";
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
      json: { description: "Any value, as indented JSON, in place of `text`." },
      create: { type: "boolean", default: false, description: "Fail if the file exists." },
    },
  },
  (args, checker) => {
    const content = checkContent(args, prettyJson, checker);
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
