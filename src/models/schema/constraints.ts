import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Dialect } from "./dialects.ts";
import { type Form, type FormsOf, KEYWORDS_OF } from "./forms.ts";
import { itemAt, numberAt, objectAt, requiredOf, textAt, tupleOf } from "./parts.ts";

/** These are rebuilt for the wire, or say nothing to a model. */
const UNSPOKEN =
  /^(\$.*|definitions|type|enum|title|description|properties|required|additional.*|items|prefixItems)$/;

/** A form's type and constraints. What the dialect cannot enforce is told in the description. */
export function constraintsOf(form: Form, dialect: Dialect): JsonObject {
  const wire: JsonObject = form.type ? { type: form.type } : {};
  const told: string[] = [];
  for (const [keyword, value] of Object.entries(withTupleSpelledOut(form))) {
    if (UNSPOKEN.test(keyword) || !appliesTo(form.type, keyword)) continue;
    if (dialect.takes(keyword, value, form)) wire[keyword] = value;
    else told.push(`${keyword}: ${JSON.stringify(value)}`);
  }
  const lines = [
    textAt(form, "description") ?? textAt(form, "title"),
    told.length > 0 && `{${told.join(", ")}}`,
  ].filter(Boolean);
  if (lines.length > 0) wire.description = lines.join("\n");
  return wire;
}

function withTupleSpelledOut(form: Form): JsonObject {
  const tuple = tupleOf(form);
  if (tuple.length === 0) return form;
  const spelled: JsonObject = { ...form, itemsInOrder: tuple };
  if (itemAt(form, tuple.length) === false) {
    spelled.maxItems = Math.min(numberAt(form, "maxItems") ?? Infinity, tuple.length);
  }
  return spelled;
}

function appliesTo(type: string | undefined, keyword: string): boolean {
  if (KEYWORDS_OF[type ?? ""]?.test(keyword)) return true;
  return !Object.values(KEYWORDS_OF).some((keywords) => keywords.test(keyword));
}

/** A `$ref` with no constraint beside it. */
export function isBareRef(schema: Json): schema is JsonObject & { $ref: string } {
  return (
    isObject(schema) &&
    typeof schema.$ref === "string" &&
    Object.keys(schema).every((keyword) => /^(\$.*|definitions|title|description)$/.test(keyword))
  );
}

/**
 * Whether the author wants keys beyond those under `properties`. Merely leaving out
 * `additionalProperties` is not taken as such a wish.
 */
export function isOpen(form: Form, formsOf: FormsOf): boolean {
  if (form.patternProperties !== undefined) return true;
  const rest = form.additionalProperties ?? form.unevaluatedProperties;
  if (form.additionalProperties === false) return false;
  if (rest) return true;

  const listed = Object.keys(objectAt(form, "properties"));
  const fewest = Math.max(numberAt(form, "minProperties") ?? 0, rest === false ? 0 : 1);
  return listed.length < fewest || namedKeys(form, formsOf).some((name) => !listed.includes(name));
}

/** The keys that the form requires, or that its conditions bring in. */
function namedKeys(form: Form, formsOf: FormsOf): string[] {
  const dependents = ["dependencies", "dependentRequired", "dependentSchemas"]
    .flatMap((keyword) => Object.values(objectAt(form, keyword)))
    .map((dependent) => (Array.isArray(dependent) ? { required: dependent } : dependent));
  const conditional = [form.then ?? true, form.else ?? true, ...dependents].flatMap(formsOf);
  return [form, ...conditional].flatMap((part) => [
    ...requiredOf(part),
    ...Object.keys(objectAt(part, "properties")),
  ]);
}
