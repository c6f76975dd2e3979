import fc from "fast-check";
import type { JsonObject } from "../../src/core/json.ts";
import { Place, Problems } from "../../src/rig/problems.ts";
import { compileSchema } from "../../src/rig/schema.ts";

/** As a rig loads it. */
export function compiled(source: JsonObject) {
  const problems = new Problems();
  const schema = compileSchema(source, Place.inText(problems, "schema"));
  problems.throwIfAny();
  return schema!;
}

export function objectOf(properties: JsonObject, required = Object.keys(properties)): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}

export const VERDICT = objectOf({ approved: { type: "boolean" }, reason: { type: "string" } });

const LEAVES: JsonObject[] = [
  { type: "string" },
  { type: "string", minLength: 3, maxLength: 12, description: "Short." },
  { type: "string", pattern: "^[a-z]{2,5}-\\d+$" },
  { type: "string", pattern: "^(?!x)\\w+\\b" },
  ...["date", "date-time", "email", "uri", "uuid"].map((format) => ({ type: "string", format })),
  { type: "integer", minimum: -3, exclusiveMaximum: 9 },
  { type: "number", minimum: 0, maximum: 1, multipleOf: 0.05 },
  { type: "integer", not: { const: 4 }, default: 1 },
  { type: "boolean" },
  { type: ["string", "null"] },
  { enum: ["calm", "Tense", 3, null] },
  { const: "fixed" },
  { allOf: [{ type: "integer", minimum: 2 }, { maximum: 5 }] },
  { $ref: "#/$defs/name", description: "Who." },
  { type: "array", items: { enum: ["a", "b", "c"] }, uniqueItems: true, minItems: 2 },
  { type: "array", prefixItems: [{ type: "string" }, { type: "integer" }], items: false },
];

/** What some strict dialect has no room for. */
const LOOSE_LEAVES: JsonObject[] = [
  {},
  { type: "object", additionalProperties: { type: "integer" } },
  { $ref: "#/$defs/tree" },
];

const $defs = {
  name: { type: "string", minLength: 1 },
  tree: objectOf({ children: { type: "array", items: { $ref: "#/$defs/tree" } } }),
};

function schemasFrom(leaves: JsonObject[]) {
  const part = (depth: number): fc.Arbitrary<JsonObject> => {
    const leaf = fc.constantFrom(...leaves);
    if (depth === 0) return leaf;
    const inner = part(depth - 1);
    const name = fc.constantFrom("a", "b", "value", "type", "required");
    const fields = fc.dictionary(name, inner, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
    const object = fc
      .tuple(fields, fc.nat(3))
      .map(([properties, count]) => objectOf(properties, Object.keys(properties).slice(0, count)));
    const list = inner.map((items) => ({ type: "array", items, maxItems: 4 }));
    const either = fc.tuple(inner, inner).map((anyOf) => ({ anyOf }));
    const tagged = fc.tuple(inner, inner).map((members) => ({
      oneOf: members.map((body, tag) => objectOf({ tag: { const: tag }, body }, ["tag"])),
    }));
    return fc.oneof(leaf, object, object, list, either, tagged);
  };
  return part(3).map((schema): JsonObject => ({ ...schema, $defs }));
}

export const closedSchemas = schemasFrom(LEAVES);
export const anySchemas = schemasFrom([...LEAVES, ...LOOSE_LEAVES]);
