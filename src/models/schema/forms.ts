import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { resolveRef } from "../../core/shape.ts";
import { merge } from "./merge.ts";
import { listAt, typeOf } from "./parts.ts";

/**
 * One way to satisfy a schema. At its top level it has one type (none if anything goes), `enum` in
 * place of `const`, and no `$ref`, `allOf`, `anyOf` or `oneOf`.
 */
export type Form = JsonObject & { type?: string; enum?: Json[] };

/** Every valid value fits one of a schema's forms. A schema that allows nothing has none. */
export type FormsOf = (schema: Json) => Form[];

/** Unions multiply. Past this many forms, a schema counts as allowing anything. */
const MOST_FORMS = 2000;

const NUMBER_KEYWORDS = /^(minimum|maximum|exclusiveM(in|ax)imum|multipleOf)$/;

/** The keywords that apply to values of only one type. */
export const KEYWORDS_OF: Record<string, RegExp> = {
  object: /^(properties|required|propertyNames|dependen.*|.*Properties)$/,
  array: /^(items|contains|.*Items|.*Contains)$/,
  string: /^(minLength|maxLength|pattern|format)$/,
  number: NUMBER_KEYWORDS,
  integer: NUMBER_KEYWORDS,
};

const readers = new WeakMap<JsonObject, FormsOf>();

/** Reads the parts of `root`, each of them once. */
export function formsIn(root: JsonObject): FormsOf {
  const reader = readers.get(root) ?? createReader(root);
  readers.set(root, reader);
  return reader;
}

function createReader(root: JsonObject): FormsOf {
  const expanded = new WeakMap<JsonObject, JsonObject[]>();
  const known = new WeakMap<JsonObject, Form[]>();

  function expand(schema: Json | undefined, depth: number): JsonObject[] {
    if (schema === false) return [];
    if (!isObject(schema) || depth > LIMITS.nesting) return [{}];
    const earlier = expanded.get(schema);
    if (earlier) return earlier;
    // A schema that refers straight back to itself learns nothing more by it.
    expanded.set(schema, [{}]);

    const { $ref, allOf, anyOf, oneOf, const: literal, nullable, ...rest } = schema;
    if (nullable === true && rest.type) rest.type = [rest.type, "null"].flat();
    const deeper = (part: Json | undefined): JsonObject[] => expand(part, depth + 1);
    const demands = Array.isArray(allOf) ? allOf.map(deeper) : [];
    if (typeof $ref === "string") demands.push(deeper(resolveRef(root, $ref)));
    if (literal !== undefined) demands.push([{ enum: [literal] }]);
    for (const union of [anyOf, oneOf]) {
      if (Array.isArray(union)) demands.push(union.flatMap(deeper));
    }
    const choices = demands.reduce(cross, [rest]);
    expanded.set(schema, choices);
    return choices;
  }

  return (schema) => {
    if (!isObject(schema)) return expand(schema, 0);
    const forms = known.get(schema) ?? expand(schema, 0).flatMap(splitByType);
    known.set(schema, forms);
    return forms;
  };
}

function cross(left: JsonObject[], right: JsonObject[]): JsonObject[] {
  if (left.length * right.length > MOST_FORMS) return [{}];
  return left.flatMap((a) => right.map((b) => merge(a, b)));
}

function splitByType(schema: JsonObject): Form[] {
  const declared = schema.type === undefined ? undefined : ([schema.type].flat() as string[]);
  if (schema.enum === undefined) {
    const types = declared ?? impliedTypes(schema);
    return types ? types.map((type) => ({ ...schema, type })) : [schema];
  }
  const values = listAt(schema, "enum");
  const typeFor = (value: Json): string =>
    typeOf(value) === "integer" && declared?.includes("number") ? "number" : typeOf(value);
  return [...new Set(values.map(typeFor))]
    .filter((type) => declared?.includes(type) ?? true)
    .map((type) => ({ ...schema, type, enum: values.filter((value) => typeFor(value) === type) }));
}

/** Whoever writes `properties` without a `type` means an object. */
function impliedTypes(schema: JsonObject): string[] | undefined {
  const keywords = Object.keys(schema);
  const match = Object.entries(KEYWORDS_OF).find(([, pattern]) =>
    keywords.some((keyword) => pattern.test(keyword)),
  );
  return match && [match[0]];
}
