import { type Json, type JsonObject, own } from "../../core/json.ts";

/** What a dialect puts a ceiling on. */
export type Measure = "nodes" | "properties" | "literals" | "characters" | "optionals" | "unions";

/** The part of JSON Schema that one kind of server enforces. */
export interface Dialect {
  /** Every value has a type, and every object lists all of its keys. */
  strict: boolean;
  /** Every key must be present, so an optional one travels as null. */
  nullForAbsent: boolean;
  /** The server puts the schema, with its descriptions, before the model. */
  showsSchema: boolean;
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
  showsSchema: true,
  recursion: true,
  depth: 10,
  ceilings: { properties: 5000, literals: 1000, characters: 120_000 },
  takes: (keyword, value) => BOUNDS.test(keyword) || takesText(keyword, value),
};

/** llama.cpp's grammars give out near 2,000 repeats. */
const MOST_REPEATS: Record<string, number> = {
  minLength: 1999,
  maxLength: 1999,
  minItems: 1000,
  maxItems: 1000,
};

/**
 * What llama.cpp can turn into a grammar. It has no `\d` or `\w`, and lets `.` or `[^x]` match the
 * quote that ends the string.
 */
const PLAIN_PARTS = [
  /[\w /:@-]/, // a literal
  /\\[.+*?()]/, // an escaped one
  /\[(a-z|A-Z|a-f|A-F|\d-\d|[\w ./:@])+-?\]/, // a class
  /[()|*+?]/,
  /\{\d{1,3}(,\d{0,3})?\}/,
];
const PLAIN_PATTERN = new RegExp(`^\\^(${PLAIN_PARTS.map((part) => part.source).join("|")})*\\$$`);

/**
 * Other servers of the same API. Many turn the schema into a grammar, and llama.cpp enforces none
 * of a schema if one constraint is beyond it.
 */
export const COMPATIBLE: Dialect = {
  ...OPENAI,
  showsSchema: false,
  takes(keyword, value, schema) {
    const mostRepeats = own(MOST_REPEATS, keyword);
    if (mostRepeats !== undefined) return typeof value === "number" && value <= mostRepeats;
    if (keyword === "pattern") {
      // llama.cpp forgets a string's length once it has a pattern.
      if (schema.maxLength !== undefined) return false;
      if (typeof value !== "string" || !PLAIN_PATTERN.test(value)) return false;
    }
    return OPENAI.takes(keyword, value, schema);
  },
};

export const ANTHROPIC: Dialect = {
  strict: true,
  nullForAbsent: false,
  showsSchema: true,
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
