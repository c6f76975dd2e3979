import { unescape } from "node:querystring";
import { isObject, type Json, type JsonObject, own } from "./json.ts";

/** What is known about a value before any run. Any value may also turn out to be null. */
export type Shape =
  /** `marked` is for a value that came through `unseen`. */
  | { kind: "any" | "text" | "number" | "boolean" | "null"; marked?: true }
  | { kind: "list"; item: Shape; most?: number }
  | { kind: "object"; fields: Fields; rest?: Shape };

export type Fields = Record<string, Shape>;

export const ANY: Shape = { kind: "any" };
export const TEXT: Shape = { kind: "text" };
export const NUMBER: Shape = { kind: "number" };
export const BOOLEAN: Shape = { kind: "boolean" };
export const NULL: Shape = { kind: "null" };

/** `most` bounds its length, for the worst-case cost. */
export function listOf(item: Shape, most?: number): Shape {
  return most === undefined ? { kind: "list", item } : { kind: "list", item, most };
}

export function objectOf(fields: Fields, rest?: Shape): Shape {
  return { kind: "object", fields, rest };
}

/** The shape of `value[name]`, or undefined if there can be no such field. */
export function fieldOf(shape: Shape, name: string): Shape | undefined {
  switch (shape.kind) {
    case "any":
      return ANY;
    case "object":
      return own(shape.fields, name) ?? shape.rest;
    case "list":
      return name === "length" ? NUMBER : /^\d+$/.test(name) ? shape.item : undefined;
    default:
      return undefined;
  }
}

export function describeShape({ kind }: Shape): string {
  const words = {
    any: "anything",
    text: "text",
    number: "a number",
    boolean: "true or false",
    null: "nothing",
    list: "a list",
    object: "an object",
  };
  return words[kind];
}

/** A shape that fits a value of any of these. */
export function either(shapes: Shape[]): Shape {
  return shapes.reduce(merge, NULL);
}

function merge(a: Shape, b: Shape): Shape {
  if (a.kind === "null" || a === b) return b;
  if (b.kind === "null") return a;
  if (a.kind === "list" && b.kind === "list") return listOf(merge(a.item, b.item));
  if (a.kind === "object" && b.kind === "object") {
    const names = Object.keys({ ...a.fields, ...b.fields });
    const fields = names.map((name): [string, Shape] => [
      name,
      merge(fieldOf(a, name) ?? NULL, fieldOf(b, name) ?? NULL),
    ]);
    return objectOf(Object.fromEntries(fields), (a.rest ?? b.rest) && ANY);
  }
  if (a.kind !== b.kind) return ANY;
  return "marked" in b ? b : a;
}

export function shapeOfValue(value: Json): Shape {
  if (value === null) return ANY;
  if (Array.isArray(value)) return listOf(value.length ? either(value.map(shapeOfValue)) : ANY);
  if (isObject(value)) return objectOf(mapValues(value, shapeOfValue));
  return typeof value === "string" ? TEXT : typeof value === "number" ? NUMBER : BOOLEAN;
}

export function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** The part of `root` that a `$ref` such as `#/$defs/move` names. */
export function resolveRef(root: JsonObject, ref: string): Json | undefined {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let part: Json | undefined = root;
  for (const token of ref.split("/").slice(1)) {
    const key = unescape(token).replaceAll("~1", "/").replaceAll("~0", "~");
    part = typeof part === "object" && part !== null ? own(part as JsonObject, key) : undefined;
  }
  return part;
}
