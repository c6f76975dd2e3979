import { LIMITS } from "./limits.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A field of the value itself, never of its prototype. */
export function own<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** `JSON.parse`, but it also throws for what could not be written back as it was read. */
export function parseJson(text: string): Json {
  const value = JSON.parse(text) as Json;
  checkJson(value);
  return value;
}

export function checkJson(value: Json, depth = 0): void {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new SyntaxError("a number is too large");
  }
  if (typeof value !== "object" || value === null) return;
  if (depth >= LIMITS.nesting) {
    throw new SyntaxError(`it is nested more than ${LIMITS.nesting} levels deep`);
  }
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    checkJson(child, depth + 1);
  }
}

/** The form of every JSON file that people may open. */
export function prettyJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
