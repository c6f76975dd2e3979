import type { Ajv } from "ajv";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { resolveRef } from "../core/shape.ts";
import { suggest } from "../core/text.ts";
import type { Place } from "./problems.ts";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
/** Their patterns have no repeat that can backtrack. */
const LINEAR_FORMATS = ["date", "time", "date-time", "uuid"];

const NOTES = [
  "title",
  "description",
  "default",
  "examples",
  "deprecated",
  "discriminator",
  "$anchor",
];

/** Keywords that hold a map of schemas, and those that hold a schema or a list of them. */
const MAPS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const PARTS = ["items", "prefixItems", "additionalItems", "additionalProperties", "contains"];
const BRANCHES = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames"];

export interface Verdict {
  sound: boolean;
  /** Checking a value could take far longer than reading it. */
  maySpin: boolean;
}

/**
 * Complains of the slips that would leave a schema checking less than its author thinks, and
 * spells out the `type: object` that `properties` implies to everyone but a validator.
 */
export function inspectSchema(root: JsonObject, ajv: Ajv, start: Place): Verdict {
  const verdict = { sound: true, maySpin: false };
  const keywords = [...NOTES, ...Object.keys(ajv.RULES.keywords)].filter((key) => key !== "$async");
  const complain = (place: Place, message: string): void => {
    verdict.sound = false;
    place.complain(message);
  };

  function inspect(schema: Json, place: Place, branch: boolean): void {
    if (typeof schema === "boolean") return;
    if (!isObject(schema)) {
      const type = typeof schema === "string" ? schema : "string";
      return complain(place, `a schema is needed here. Write it as in { type: ${type} }`);
    }
    const alone = !["type", "$ref", "enum", "const", ...BRANCHES].some((key) => key in schema);
    if (alone && !branch && ("properties" in schema || "required" in schema)) {
      schema.type = "object";
    }
    for (const [key, value] of Object.entries(schema)) {
      const at = place.at(key);
      const flaw = keywords.includes(key)
        ? key === "$ref"
          ? flawInRef(value, root)
          : flawIn(key, value, schema, ajv)
        : !key.startsWith("x-") && `"${key}" is not a schema keyword. ${suggest(key, keywords)}`;
      if (flaw) complain(at, flaw);
      const linear = key === "format" && LINEAR_FORMATS.includes(value as string);
      if (/^(pattern|format|uniqueItems)/.test(key) && !linear) verdict.maySpin = true;

      if (MAPS.includes(key) && isObject(value)) {
        for (const [name, part] of Object.entries(value)) {
          inspect(part, at.at(name), key === "dependentSchemas");
        }
      } else if (PARTS.includes(key) || BRANCHES.includes(key)) {
        const isBranch = BRANCHES.includes(key);
        if (!Array.isArray(value)) inspect(value, at, isBranch);
        else value.forEach((part, index) => inspect(part, at.at(index), isBranch));
      }
    }
  }

  inspect(root, start, false);
  return verdict;
}

function flawIn(key: string, value: Json, schema: JsonObject, ajv: Ajv): string | undefined {
  const stranger = (names: string[], what: string): string | undefined => {
    const word = [value].flat().find((item) => !names.includes(item as string));
    if (word === undefined) return undefined;
    if (word === null) return 'YAML reads null as nothing. Quote it: "null"';
    const name = typeof word === "string" ? word : JSON.stringify(word);
    return `"${name}" is not ${what}. ${suggest(name, names)}`;
  };
  switch (key) {
    case "type":
      return stranger(TYPES, "a type");
    case "format":
      return stranger(Object.keys(ajv.formats), "a format");
    case "required":
      if (!Array.isArray(value)) return "required must be a list of names, beside properties";
      if (schema.additionalProperties !== false || "patternProperties" in schema) return undefined;
      return stranger(Object.keys(schema.properties ?? {}), "among the properties");
    default:
      return undefined;
  }
}

function flawInRef(ref: Json, root: JsonObject): string | undefined {
  if (ref === null) return 'YAML reads # as the start of a comment. Quote it: "#/$defs/name"';
  if (typeof ref !== "string" || !ref.startsWith("#")) {
    return "$ref reaches only within this schema. Copy the other one under $defs";
  }
  if (!ref.startsWith("#/") || resolveRef(root, ref) !== undefined) return undefined;
  return `this schema has nothing at "${ref}". Add it, or mend the reference`;
}
