import { Fault } from "../core/errors.ts";
import { ANY, listOf, objectOf, type Shape, TEXT } from "../core/shape.ts";
import { plural } from "../core/text.ts";
import { StateRules } from "../rig/state-rules.ts";
import { type Action, type Checker, defineKind, oneOf } from "./kind.ts";

export const read = defineKind(
  {
    title: "read",
    description:
      "Reads state, with this run's own changes. Gives `{path, text, json}`; a list of them for " +
      "`glob`; null if optional and absent. `json` is set for `.json` and `.jsonl` files.",
    type: "object",
    additionalProperties: false,
    properties: {
      path: { type: "string", description: "One file under the state folder." },
      optional: { type: "boolean", default: false, description: "An absent file is no error." },
      glob: { type: "string", description: "Every match that the job may read, sorted by name." },
      last: { type: "integer", minimum: 1, description: "Only the last so many matches." },
    },
  },
  (args, checker) => {
    if (!oneOf(args, ["path", "glob"], checker.place)) return undefined;
    if (args.glob !== undefined) return readMany(args.glob, args.last, checker.at("glob"));
    if (args.last !== undefined) checker.place.at("last").complain('"last" needs "glob". Drop it');
    return readOne(args.path ?? "", args.optional ?? false, checker.at("path"));
  },
);

function readOne(source: string, optional: boolean, checker: Checker): Action {
  const template = checker.text(source);
  const known = checker.foresee(template);
  if (known?.includes("*")) checker.place.complain('"path" is one file. For a pattern, use "glob"');
  else if (known !== undefined) checker.permit("read", known);
  return {
    shape: fileShape(known, checker),
    run(scope, context) {
      const path = template.render(scope);
      const file = context.files.read(path);
      if (!file && !optional) {
        throw new Fault(`state/${path} does not exist. Add it to seeds/, or set optional: true`);
      }
      context.note(file ? path : `${path} is absent`);
      return file ?? null;
    },
  };
}

function readMany(source: string, last: number | undefined, checker: Checker): Action {
  const template = checker.text(source);
  const known = checker.foresee(template);
  if (known !== undefined) checker.permit("glob", known);
  // Only a pattern that ends in a fixed extension says what its files hold.
  const typical = known !== undefined && /\.\w+$/.test(known) ? known : undefined;
  return {
    shape: listOf(fileShape(typical, checker)),
    run(scope, context) {
      const pattern = template.render(scope);
      const files = context.files.glob(pattern, last);
      context.note(`${pattern}: ${plural(files.length, "file")}`);
      return files;
    },
  };
}

function fileShape(path: string | undefined, { rig, place }: Checker): Shape {
  const json = path === undefined ? ANY : new StateRules(rig, path, place.problems).shape;
  return objectOf({ path: TEXT, text: TEXT, json });
}
