import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import type { ModelSettings } from "../../core/model.ts";
import { derive, WRAPPER } from "./derive.ts";
import type { Dialect } from "./dialects.ts";
import { formsIn } from "./forms.ts";
import { restore } from "./restore.ts";

/** How one schema is asked for, and how its answer is brought back to the author's terms. */
export type Plan = {
  /** For the system message, unless the server itself shows the model the schema. */
  instruction: string | undefined;
  read(answer: Json): Json;
} & ({ mode: "schema"; schema: JsonObject; strict: boolean } | { mode: "object" | "prompt" });

/** Plans each schema once, in the first of the dialects that can express it. */
export function planner(
  dialects: Dialect[],
): (schema: JsonObject, mode: ModelSettings["json"]) => Plan {
  const plans = new WeakMap<JsonObject, Partial<Record<Plan["mode"], Plan>>>();
  return (schema, mode = "schema") => {
    const byMode = plans.get(schema) ?? {};
    plans.set(schema, byMode);
    return (byMode[mode] ??= mode === "schema" ? enforced(schema, dialects) : told(schema, mode));
  };
}

function enforced(root: JsonObject, dialects: Dialect[]): Plan {
  for (const dialect of dialects) {
    const derived = derive(root, dialect);
    if (!derived) continue;
    const { schema, wrapped } = derived;
    const instruction = dialect.showsSchema ? undefined : instructionFor(schema, false);
    const read = reader(root, wrapped, dialect.nullForAbsent);
    return { mode: "schema", schema, strict: dialect.strict, instruction, read };
  }
  return told(root, "prompt");
}

function told(root: JsonObject, mode: "object" | "prompt"): Plan {
  const wrapped = mode === "object" && formsIn(root)(root).some((form) => form.type !== "object");
  return { mode, instruction: instructionFor(root, wrapped), read: reader(root, wrapped, false) };
}

function instructionFor(schema: JsonObject, wrapped: boolean): string {
  const demand = wrapped
    ? `Answer with one JSON object and nothing else. Its only key is "${WRAPPER}", which holds a value`
    : "Answer with nothing but one JSON value";
  return `${demand} that is valid under this JSON Schema:\n${JSON.stringify(schema)}`;
}

function reader(root: JsonObject, wrapped: boolean, nullForAbsent: boolean): Plan["read"] {
  return (answer) => restore(wrapped ? unwrap(answer) : answer, root, nullForAbsent);
}

/** A server that enforces nothing may leave the wrapper off. */
function unwrap(answer: Json): Json {
  if (!isObject(answer) || Object.keys(answer).length !== 1) return answer;
  const inner = own(answer, WRAPPER);
  return inner === undefined ? answer : inner;
}
