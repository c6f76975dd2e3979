import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { itemAt, objectAt, propertyOf, tupleOf } from "./parts.ts";

/**
 * One schema for the values that fit both. Where a keyword cannot be stated twice, as with two
 * patterns, the first stands: the result may allow too much, but never too little.
 */
export function merge(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...b, ...a };
  for (const [keyword, second] of Object.entries(b)) {
    const first = own(a, keyword);
    if (first !== undefined) merged[keyword] = mergeKeyword(keyword, first, second);
  }
  if (merged.properties) {
    const names = Object.keys({ ...objectAt(a, "properties"), ...objectAt(b, "properties") });
    merged.properties = Object.fromEntries(
      names.map((name) => [name, both(propertyOf(a, name), propertyOf(b, name))]),
    );
  }
  const length = Math.max(tupleOf(a).length, tupleOf(b).length);
  if (length > 0) {
    merged.prefixItems = Array.from({ length }, (_, at) => both(itemAt(a, at), itemAt(b, at)));
    merged.items = both(itemAt(a, length), itemAt(b, length));
    delete merged.additionalItems;
  }
  return merged;
}

export function both(a: Json, b: Json): Json {
  if (a === true || b === false || a === b) return b;
  if (b === true || a === false) return a;
  return { allOf: [a, b] };
}

function mergeKeyword(keyword: string, a: Json, b: Json): Json {
  if (typeof a === "number" && typeof b === "number") {
    if (/^(min|exclusiveMin)/.test(keyword)) return Math.max(a, b);
    if (/^(max|exclusiveMax)/.test(keyword)) return Math.min(a, b);
    if (keyword === "multipleOf") return a % b === 0 ? a : b % a === 0 ? b : a;
  }
  const [first, second] = [[a].flat(), [b].flat()];
  switch (keyword) {
    case "type":
      return commonTypes(first, second);
    case "enum":
      return first.filter((value) => second.some((other) => isDeepStrictEqual(value, other)));
    case "required":
      return [...new Set([...first, ...second])];
    case "uniqueItems":
      return a || b;
    case "items":
    case "additionalProperties":
    case "propertyNames":
      return both(a, b);
    default:
      return keyword === "patternProperties" && isObject(a) && isObject(b) ? { ...b, ...a } : a;
  }
}

function commonTypes(a: Json[], b: Json[]): Json[] {
  const allows = (types: Json[], type: Json): boolean =>
    types.includes(type) || (type === "integer" && types.includes("number"));
  return [...new Set([...a, ...b])].filter((type) => allows(a, type) && allows(b, type));
}
