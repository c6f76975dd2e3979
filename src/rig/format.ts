import type { ErrorObject } from "ajv";
import { DURATION_PATTERN } from "../core/duration.ts";
import { isObject, type Json, type JsonObject, own } from "../core/json.ts";
import { resolveRef } from "../core/shape.ts";
import { clip, suggest } from "../core/text.ts";
import { type KeyPath, keysOf, type Place } from "./problems.ts";
import { validatorFor } from "./validators.ts";

/** One of the product's own schemas. The title is what messages call the whole. */
export interface Format {
  readonly title: string;
}

export const DURATION = {
  type: "string",
  pattern: DURATION_PATTERN,
  patternErrorMessage: "a length of time, such as 30s, 10m, 1h30m or 7d",
} as const;

export const SECRET_NAME = {
  type: "string",
  pattern: "^[A-Z_][A-Z0-9_]{0,63}$",
  patternErrorMessage: "the name of a secret, such as API_KEY, and never the secret itself",
} as const;

export const WEB_ADDRESS = {
  type: "string",
  pattern: "^https?://[^\\s@/]+(/\\S*)?$",
  patternErrorMessage: "an address that starts with https:// or http://, with no password in it",
} as const;

export const TEXTS = { type: "array", items: { type: "string" } } as const;

/**
 * Complains of each way in which `value` departs from its format, and returns the top-level keys
 * that are unusable ("" for the whole). A misspelt key is renamed in place after its complaint, so
 * that it causes no others.
 */
export function conform(format: Format, value: Json, place: Place): Set<string> {
  const validate = validatorFor(format);
  const errors = (): ErrorObject[] => (validate(value) ? [] : [...(validate.errors ?? [])]);
  const unknownKey = (): ErrorObject[] =>
    errors().filter(({ keyword }) => keyword === "additionalProperties");

  for (let found = unknownKey(); found.length > 0; found = unknownKey()) {
    for (const error of found) mendKey(format, value, error, place);
  }
  const unusable = new Set<string>();
  for (const error of errors()) {
    if (error.keyword === "propertyNames") continue;
    const path = pathOf(error);
    const { missingProperty = "" } = error.params as { missingProperty?: string };
    unusable.add(String(path[0] ?? missingProperty));
    place.at(...path).complain(explain(format, value, error));
  }
  return unusable;
}

/** What other schedulers and model clients call our keys. */
const SYNONYMS: Record<string, string[]> = {
  after: ["needs", "depends_on", "requires"],
  api: ["provider"],
  id: ["name"],
  if: ["when", "condition"],
  key: ["api_key", "token"],
  persona: ["system"],
  schedule: ["cron"],
  text: ["content", "body"],
  timezone: ["tz", "zone"],
  url: ["base_url", "endpoint"],
};

function mendKey(format: Format, value: Json, error: ErrorObject, place: Place): void {
  const { additionalProperty: key } = error.params as { additionalProperty: string };
  const owner = valueAt(value, error);
  if (!isObject(owner) || !Object.hasOwn(owner, key)) return;
  const known = Object.keys(ruleOf(format, error).properties ?? {});
  const synonym = known.find((name) => own(SYNONYMS, name)?.includes(key));
  const hint = suggest(synonym ?? key, known);
  place.at(...pathOf(error), key).complain(`unknown key "${key}". ${hint}`);
  const meant = /^Did you mean "(.*)"/.exec(hint)?.[1];
  if (meant !== undefined && !(meant in owner)) owner[meant] = owner[key] ?? null;
  Reflect.deleteProperty(owner, key);
}

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list, as in [a, b]",
  object: "a map, as in { key: value }",
  null: "empty",
};

function typeWords(type: string, { properties }: JsonObject): string | undefined {
  if (type !== "object" || !isObject(properties)) return TYPE_WORDS[type];
  return `a map. Its keys are: ${Object.keys(properties).join(", ")}`;
}

function explain(format: Format, value: Json, error: ErrorObject): string {
  const rule = ruleOf(format, error);
  const name = pathOf(error).join(".") || format.title;
  const found = valueAt(value, error) ?? null;
  if (typeof rule.patternErrorMessage === "string") {
    return `${name} must be ${rule.patternErrorMessage}`;
  }
  switch (error.keyword) {
    case "required": {
      const { missingProperty: key } = error.params as { missingProperty: string };
      const about = resolveRef(rule, `#/properties/${key}/description`);
      return `${name} lacks "${key}". Add it${typeof about === "string" ? ` (${asAside(about)})` : ""}`;
    }
    case "type": {
      const types = [rule.type].flat() as string[];
      const wanted = types.map((type) => typeWords(type, rule)).join(", or ");
      const shown = found === null ? "empty" : clip(JSON.stringify(found), 40);
      return `${name} is ${shown}, but must be ${wanted}${quotingAdvice(found, types)}`;
    }
    case "enum": {
      const word = typeof found === "string" ? found : JSON.stringify(found);
      return `${name} cannot be "${word}". ${suggest(word, rule.enum as string[])}`;
    }
    case "minimum":
    case "maximum": {
      const { limit } = error.params as { limit: number };
      const bound = error.keyword === "minimum" ? "at least" : "at most";
      return `${name} is ${JSON.stringify(found)}, but must be ${bound} ${limit}`;
    }
    case "minItems":
    case "minProperties":
    case "minLength":
      return `${name} is empty. Fill it in`;
    default:
      return `${name} ${error.message ?? "is not valid"}`;
  }
}

function quotingAdvice(found: Json, types: string[]): string {
  if (typeof found === "object") return "";
  if (types.includes("string")) return ". Put it in quotes";
  if (typeof found !== "string") return "";
  const bare = types.includes("boolean") ? /^(true|false)$/ : /^-?\d+(\.\d+)?$/;
  const plain = types.some((type) => ["boolean", "number", "integer"].includes(type));
  return plain && bare.test(found) ? ". Drop the quotes" : "";
}

function asAside(sentence: string): string {
  return sentence.replace(/^\w/, (letter) => letter.toLowerCase()).replace(/\.$/, "");
}

function pathOf({ instancePath, propertyName }: ErrorObject): KeyPath {
  const path = keysOf(instancePath);
  return propertyName === undefined ? path : [...path, propertyName];
}

function valueAt(value: Json, error: ErrorObject): Json | undefined {
  return resolveRef(value as JsonObject, `#${error.instancePath.replaceAll("%", "%25")}`);
}

/** The part of the format that holds the broken keyword. */
function ruleOf(format: Format, { schemaPath }: ErrorObject): JsonObject {
  const pointer = schemaPath.slice(0, schemaPath.lastIndexOf("/"));
  return resolveRef(format as unknown as JsonObject, pointer) as JsonObject;
}

/** `value` without the keys that `conform` found unusable. */
export function without<Result>(value: Json, unusable: Set<string>): Partial<Result> {
  if (!isObject(value)) return {};
  const usable = Object.entries(value).filter(([key]) => !unusable.has(key));
  return Object.fromEntries(usable) as Partial<Result>;
}
