import type { Json, JsonObject } from "../../core/json.ts";

/** What a dialect puts a ceiling on. */
export type Measure = "nodes" | "properties" | "literals" | "characters" | "optionals" | "unions";

/** The part of JSON Schema that one kind of server enforces. */
export interface Dialect {
  /** Every value has a type, and every object lists all of its keys. */
  strict: boolean;
  /** Every key must be present, so an optional one travels as null. */
  nullForAbsent: boolean;
  recursion: boolean;
  depth: number;
  ceilings: Partial<Record<Measure, number>>;
  /** Whether a constraint can be sent as it is. The others go into the description. */
  takes(keyword: string, value: Json, schema: JsonObject): boolean;
}

const FORMATS = /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;
const BOUNDS = /^(minimum|maximum|exclusiveM(in|ax)imum|multipleOf|minItems|maxItems)$/;
/** Lookaround, named groups, backreferences, word boundaries and Unicode classes. */
const BEYOND_GRAMMARS = /\(\?[=!<]|\\[1-9bBkpP]/;

function takesText(keyword: string, value: Json): boolean {
  if (typeof value !== "string") return false;
  if (keyword === "format") return FORMATS.test(value);
  return keyword === "pattern" && !BEYOND_GRAMMARS.test(value);
}

export const OPENAI: Dialect = {
  strict: true,
  nullForAbsent: true,
  recursion: true,
  depth: 10,
  ceilings: { properties: 5000, literals: 1000, characters: 120_000 },
  takes: (keyword, value) => BOUNDS.test(keyword) || takesText(keyword, value),
};

/** Other servers of the same API. Many turn the schema into a grammar, as llama.cpp does. */
export const COMPATIBLE: Dialect = {
  ...OPENAI,
  takes(keyword, value, schema) {
    if (keyword === "minLength" || keyword === "maxLength") return true;
    // llama.cpp forgets a string's length once it has a pattern, and wants that anchored.
    if (keyword === "pattern") {
      const anchored = typeof value === "string" && /^\^.*\$$/.test(value);
      if (!anchored || schema.maxLength !== undefined) return false;
    }
    return OPENAI.takes(keyword, value, schema);
  },
};

export const ANTHROPIC: Dialect = {
  strict: true,
  nullForAbsent: false,
  recursion: false,
  depth: 32,
  ceilings: { optionals: 24, unions: 16 },
  takes: (keyword, value) =>
    takesText(keyword, value) ||
    (keyword === "format" && value === "uri") ||
    (keyword === "minItems" && (value === 0 || value === 1)),
};

/** For `strict: false`, which has room for free keys and untyped values. */
export function loosened(dialect: Dialect): Dialect {
  return { ...dialect, strict: false, nullForAbsent: false, depth: 32, ceilings: {} };
}
