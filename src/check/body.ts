import { Fault } from "../core/errors.ts";
import { isObject, type Json, type JsonObject, own } from "../core/json.ts";
import { ANY, type Fields } from "../core/shape.ts";
import { conform, without } from "../rig/format.ts";
import type { Place } from "../rig/problems.ts";
import type { StepContext } from "../steps/context.ts";
import type { Action, Body } from "../steps/kind.ts";
import { KINDS } from "../steps/kinds.ts";
import type { Scope } from "../template/helpers.ts";
import type { Template } from "../template/template.ts";
import type { StepChecker } from "./checker.ts";
import { STEP_FORMAT } from "./step-format.ts";

interface Step {
  id: string | undefined;
  /** Its id, or else its kind and position. */
  name: string;
  kind: string;
  condition: Template<boolean> | undefined;
  action: Action;
}

/** Stands in for a step that is wrong, so that those after it can still be checked. */
const BROKEN: Action = {
  shape: ANY,
  run() {
    throw new Fault("this step did not pass its checks. Run: cronrig validate");
  },
};

/** Each step sees the results of those before it. */
export function checkBody(nodes: Json[], checker: StepChecker): Body {
  const fields: Fields = {};
  const visible = { ...checker.fields };
  const steps = nodes.map((node, index) => {
    const step = checkStep(node, index, checker.at(index).seeing(visible));
    if (step.id !== undefined) visible[step.id] = fields[step.id] = step.action.shape;
    return step;
  });
  return { fields, run: (scope, context) => runSteps(steps, scope, context) };
}

async function runSteps(
  steps: Step[],
  outer: Scope,
  context: StepContext,
): Promise<Record<string, Json>> {
  const scope = { ...outer };
  const results: Record<string, Json> = {};
  for (const step of steps) {
    const { id, condition, action } = step;
    const result = await context.step(step, (inner) => {
      if (condition?.render(scope) ?? true) return action.run(scope, inner);
      inner.note("passed over");
      return null;
    });
    if (id !== undefined) scope[id] = results[id] = result;
  }
  return results;
}

function checkStep(written: Json, index: number, checker: StepChecker): Step {
  // Checking mends misspelt keys in place, and each variant must see the step as it was written.
  const node = structuredClone(written);
  if (isObject(node)) indentStrays(node, checker.place);
  const unusable = conform(STEP_FORMAT, node, checker.place);
  const keys = isObject(node) ? node : {};
  const id = typeof keys.id === "string" ? checkId(keys.id, checker.at("id")) : undefined;
  const guard = unusable.has("if") ? undefined : (keys.if as string | boolean | undefined);
  const condition = guard === undefined ? undefined : checker.at("if").condition(guard);

  const [kind = "step", second] = Object.keys(keys).filter((key) => own(KINDS, key));
  if (second !== undefined) {
    const advice = `Start a new step with "- ${second}:"`;
    checker.place.at(second).complain(`this step is both ${kind} and ${second}. ${advice}`);
  } else if (kind === "step" && isObject(written) && Object.keys(written).every(isModifier)) {
    checker.place.complain(`this step does nothing. Add one of: ${Object.keys(KINDS).join(", ")}`);
  }
  const action = checkAction(kind, keys[kind] ?? null, checker.at(kind));
  return { id, name: id ?? `${kind}#${index + 1}`, kind, condition, action };
}

export function checkAction(name: string, args: Json, checker: StepChecker): Action {
  const kind = own(KINDS, name);
  if (!kind) return BROKEN;
  const unusable = conform(kind.format, args, checker.place);
  // A key with a default can be done without, so the rest of the step is checked in the same pass.
  const defaulted = (key: string): boolean => keysOf(name)[key]?.default !== undefined;
  if (![...unusable].every(defaulted)) return BROKEN;
  return (
    kind.check(unusable.size > 0 ? (without(args, unusable) as Json) : args, checker) ?? BROKEN
  );
}

function keysOf(kind: string): Record<string, { default?: Json }> {
  const format = own(KINDS, kind)?.format as { properties?: ReturnType<typeof keysOf> } | undefined;
  return format?.properties ?? {};
}

/** Moves a kind's keys under it, after one complaint, if they were written beside it. */
function indentStrays(node: JsonObject, place: Place): void {
  const kind = Object.keys(node).find((key) => own(KINDS, key));
  if (kind === undefined) return;
  const args = node[kind] ?? {};
  const strays = Object.keys(node).filter((key) => own(keysOf(kind), key) && !own(KINDS, key));
  if (!isObject(args) || strays[0] === undefined) return;
  const names = strays.map((key) => `"${key}"`).join(", ");
  place.at(strays[0]).complain(`${kind} cannot see ${names}. Indent further, under "${kind}:"`);
  for (const key of strays) {
    args[key] ??= node[key] ?? null;
    Reflect.deleteProperty(node, key);
  }
  node[kind] = args;
}

function isModifier(key: string): boolean {
  return key === "id" || key === "if";
}

/** Handlebars reads these as its own. */
const KEYWORDS = ["this", "true", "false", "null", "undefined", "else"];

function checkId(id: string, { fields, place }: StepChecker): string | undefined {
  if (!Object.hasOwn(fields, id) && !KEYWORDS.includes(id)) return id;
  return place.complain(`the name "${id}" is taken. Give this step another id`);
}
