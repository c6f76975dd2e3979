import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { expressionOf } from "../../core/pattern.ts";

export function objectAt(parent: Json | undefined, key: string): JsonObject {
  const value = isObject(parent) ? parent[key] : undefined;
  return isObject(value) ? value : {};
}

export function listAt(parent: JsonObject, key: string): Json[] {
  const value = parent[key];
  return Array.isArray(value) ? value : [];
}

export function numberAt(parent: JsonObject, key: string): number | undefined {
  const value = parent[key];
  return typeof value === "number" ? value : undefined;
}

export function textAt(parent: JsonObject, key: string): string | undefined {
  const value = parent[key];
  return typeof value === "string" ? value : undefined;
}

export function requiredOf(schema: JsonObject): string[] {
  return listAt(schema, "required").filter((name) => typeof name === "string");
}

/** The schema of one field of an object. */
export function propertyOf(schema: JsonObject, name: string): Json {
  const listed = own(objectAt(schema, "properties"), name);
  if (listed !== undefined) return listed;
  const patterned = Object.entries(objectAt(schema, "patternProperties"));
  const match = patterned.find(([pattern]) => expressionOf(pattern).test(name));
  return match?.[1] ?? schema.additionalProperties ?? true;
}

/** The schemas of a list's first items: `prefixItems` in 2020-12, a list of `items` in draft-07. */
export function tupleOf(schema: JsonObject): Json[] {
  return Array.isArray(schema.items) ? schema.items : listAt(schema, "prefixItems");
}

export function itemAt(schema: JsonObject, index: number): Json {
  const rest = Array.isArray(schema.items) ? schema.additionalItems : schema.items;
  return tupleOf(schema)[index] ?? rest ?? true;
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Number.isInteger(value)) return "integer";
  return Array.isArray(value) ? "array" : typeof value;
}
