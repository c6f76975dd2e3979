import { isObject, type Json, type JsonObject } from "../core/json.ts";
import {
  ANY,
  BOOLEAN,
  either,
  listOf,
  mapValues,
  NULL,
  NUMBER,
  objectOf,
  resolveRef,
  type Shape,
  shapeOfValue,
  TEXT,
} from "../core/shape.ts";

const SCALARS: Record<string, Shape> = {
  string: TEXT,
  number: NUMBER,
  integer: NUMBER,
  boolean: BOOLEAN,
  null: NULL,
};

/** The fields that templates may use. Only what a schema declares counts, unless it invites more. */
export function shapeOfSchema(root: JsonObject): Shape {
  const byRef = new Map<string, Shape>();

  function follow(ref: string): Shape {
    if (!byRef.has(ref)) {
      // Where a schema contains itself, the inner copy is left unchecked.
      byRef.set(ref, ANY);
      byRef.set(ref, shapeOf(resolveRef(root, ref)));
    }
    return byRef.get(ref) ?? ANY;
  }

  function shapeOf(schema: Json | undefined): Shape {
    if (!isObject(schema)) return ANY;
    const { $ref, type, allOf, anyOf, oneOf } = schema;
    const values = "const" in schema ? [schema.const ?? null] : schema.enum;
    const types = [type ?? ("properties" in schema ? "object" : [])].flat() as string[];
    const shapes = [
      ...(typeof $ref === "string" ? [follow($ref)] : []),
      ...(Array.isArray(values) ? values.filter((value) => value !== null).map(shapeOfValue) : []),
      ...[allOf, schema.then, schema.else].flat().filter(isObject).map(shapeOf),
      ...[anyOf, oneOf]
        .filter((parts) => Array.isArray(parts))
        .map((parts) => union(parts.map(shapeOf))),
      ...(types.length > 0 ? [union(types.map((name) => shapeOfType(name, schema)))] : []),
    ];
    return together(shapes);
  }

  function shapeOfType(type: string, schema: JsonObject): Shape {
    if (type === "array") {
      const most = typeof schema.maxItems === "number" ? schema.maxItems : undefined;
      return listOf(schema.prefixItems ? ANY : shapeOf(schema.items), most);
    }
    if (type !== "object") return SCALARS[type] ?? ANY;
    const { properties, additionalProperties: rest, patternProperties } = schema;
    if (!isObject(properties) && !isObject(rest)) return OPEN_OBJECT;
    const fields = isObject(properties) ? mapValues(properties, shapeOf) : {};
    return objectOf(fields, patternProperties ? ANY : rest ? shapeOf(rest) : undefined);
  }

  return follow("#");
}

const OPEN_OBJECT = objectOf({}, ANY);

/** A part that says nothing must not hide what the others say. */
function together(shapes: Shape[]): Shape {
  const telling = shapes.filter((shape) => shape !== ANY && shape !== OPEN_OBJECT);
  return telling.length > 0 ? either(telling) : (shapes.at(-1) ?? ANY);
}

/** Any value may be null, so that choice adds nothing to the others. */
function union(choices: Shape[]): Shape {
  const others = choices.filter(({ kind }) => kind !== "null");
  if (others.length === 0) return NULL;
  return others.every((shape) => shape === OPEN_OBJECT) ? OPEN_OBJECT : either(others);
}
