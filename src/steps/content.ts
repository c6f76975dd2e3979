// What `write` and `append` have in common.
import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Scope } from "../template/helpers.ts";
import { type Checker, oneOf } from "./kind.ts";

export const CONTENT_KEYS = {
  path: { type: "string", description: "A file under the state folder." },
  text: { type: "string", description: "Exactly this text." },
} as const;

export function checkContent(
  args: { path: string; text?: string; json?: unknown },
  print: (value: Json, path: string) => string,
  checker: Checker,
): (scope: Scope) => { path: string; text: string } {
  const path = checker.at("path").text(args.path);
  const known = checker.at("path").foresee(path);
  if (known !== undefined) checker.at("path").permit("write", known);
  oneOf(args, ["text", "json"], checker.place);

  const text = args.text === undefined ? undefined : checker.at("text").text(args.text);
  const json = checker.at("json").value(args.json ?? null);
  const printed = (scope: Scope, path: string): string => {
    const value = json.render(scope);
    // A step that `if` passed over must not wipe a state file.
    if (value === null && args.json !== null) {
      throw new Fault(`"json" came out as null. Guard the step with "if", or give a default`);
    }
    return print(value, path);
  };
  return (scope) => {
    const target = path.render(scope);
    return { path: target, text: text?.render(scope) ?? printed(scope, target) };
  };
}

export function jsonLine(value: Json): string {
  return `${JSON.stringify(value)}\n`;
}
