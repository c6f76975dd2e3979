import fc from "fast-check";
import { toStrictJsonSchema } from "openai/lib/transform";
import { describe, expect, test } from "vitest";
import { isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import { invent } from "../../src/models/offline/invent.ts";
import { seeded } from "../../src/models/offline/random.ts";
import { ANTHROPIC, COMPATIBLE, loosened, OPENAI } from "../../src/models/schema/dialects.ts";
import { planner } from "../../src/models/schema/plan.ts";
import { anySchemas, closedSchemas, compiled, objectOf } from "./schemas.ts";

const RUNS = { seed: 1, numRuns: 150 };
const TEXT = { type: "string" };

const planFor = (schema: JsonObject, ...dialects: (typeof OPENAI)[]) =>
  planner(dialects)(schema, "schema");

function wireOf(schema: JsonObject, dialect: typeof OPENAI) {
  const plan = planFor(schema, dialect);
  if (plan.mode !== "schema") throw new Error("the dialect cannot express the schema");
  return plan.schema;
}

function nodesOf(node: Json | undefined): JsonObject[] {
  if (!isObject(node)) return [];
  const parts = [node.properties, node.$defs, node.anyOf].flatMap((map) =>
    Object.values(map ?? {}),
  );
  return [node, ...[...parts, node.items].flatMap(nodesOf)];
}

describe("for any schema", () => {
  test("OpenAI's own converter finds nothing to refuse or change", () => {
    const property = fc.property(closedSchemas, (schema) => {
      const wire = wireOf(schema, OPENAI);
      expect(toStrictJsonSchema(structuredClone(wire))).toEqual(wire);
      // The converter lets these through, but the API does not.
      for (const node of nodesOf(wire)) {
        expect(node).not.toHaveProperty("oneOf");
        expect(node.format).not.toBe("uri");
      }
    });
    fc.assert(property, RUNS);
  });

  test("Anthropic's rules are kept, or no schema is sent", () => {
    const allowed =
      /^(type|description|properties|required|additionalProperties|items|anyOf|enum|format|pattern|minItems)$/;
    let sent = 0;
    const property = fc.property(anySchemas, (schema) => {
      const plan = planFor(schema, ANTHROPIC);
      if (plan.mode !== "schema") return;
      sent++;
      const nodes = nodesOf(plan.schema);
      for (const node of nodes) {
        expect(Object.keys(node).filter((keyword) => !allowed.test(keyword))).toEqual([]);
        expect("anyOf" in node).not.toBe("type" in node);
        expect([undefined, 0, 1]).toContain(node.minItems);
        expect(node.pattern ?? "").not.toMatch(/\(\?[=!<]|\\b/);
        if (node.type === "object") expect(node.additionalProperties).toBe(false);
      }
      expect(nodes.filter((node) => node.anyOf).length).toBeLessThanOrEqual(16);
    });
    fc.assert(property, RUNS);
    expect(sent).toBeGreaterThan(RUNS.numRuns / 2);
  });

  test.each([
    ["Anthropic's", ANTHROPIC],
    ["the loose", loosened(COMPATIBLE)],
  ])("%s form lets a valid answer through unchanged", (_, dialect) => {
    const property = fc.property(anySchemas, fc.string(), (part, seed) => {
      const { $defs = {}, ...field } = part;
      const schema = { ...objectOf({ field }), $defs };
      const value = invent(schema, seeded(seed));
      const plan = planFor(schema, dialect);
      fc.pre(plan.mode === "schema" && compiled(schema).check(value) === undefined);
      expect(compiled(wireOf(schema, dialect)).check(value)).toBeUndefined();
      expect(plan.read(value)).toEqual(value);
    });
    fc.assert(property, { ...RUNS, numRuns: 60 });
  });
});

describe("OpenAI's form", () => {
  test("sends an optional key as nullable, and drops only those nulls", () => {
    const nullable = { type: ["string", "null"] };
    const schema = objectOf({ needed: TEXT, spare: TEXT, nullable }, ["needed"]);
    expect(wireOf(schema, OPENAI)).toMatchObject({
      required: ["needed", "spare", "nullable"],
      properties: { spare: { anyOf: [TEXT, { type: "null" }] } },
    });
    const answer = { needed: null, spare: null, nullable: null };
    expect(planFor(schema, OPENAI).read(answer)).toEqual({ needed: null, nullable: null });
  });

  test("drops nulls by the member of a union that was meant", () => {
    const oneOf = [
      objectOf({ kind: { const: "set" }, to: { type: ["string", "null"] } }),
      objectOf({ kind: { const: "clear" }, to: TEXT }, ["kind"]),
    ];
    const value = ["set", "clear"].map((kind) => ({ kind, to: null }));
    const plan = planFor({ type: "array", items: { oneOf } }, OPENAI);
    expect(plan.read({ value })).toEqual([{ kind: "set", to: null }, { kind: "clear" }]);
  });

  test("keeps recursion", () => {
    const wire = wireOf(objectOf({ next: { $ref: "#" } }, []), OPENAI);
    expect(toStrictJsonSchema(structuredClone(wire))).toEqual(wire);
    expect(compiled(wire).check({ next: { next: { next: null } } })).toBeUndefined();
  });

  test.each<[string, JsonObject]>([
    ["free keys", { type: "object", additionalProperties: TEXT }],
    ["an untyped value", objectOf({ any: {} })],
    ["1,001 literals", { enum: Array.from({ length: 1001 }, (_, index) => index) }],
    [
      "11 levels",
      Array(11)
        .fill(0)
        .reduce((inner) => objectOf({ inner }), TEXT),
    ],
  ])("is not strict for %s", (_, schema) => {
    const plan = planFor(schema, OPENAI, loosened(OPENAI));
    expect(plan).toMatchObject({ mode: "schema", strict: false });
  });
});

test.each<[JsonObject, boolean]>([
  [{ maxLength: 1999 }, true],
  [{ maxLength: 2000 }, false],
  [{ pattern: "^notes/[a-z0-9-]+\\.md$" }, true],
  [{ pattern: "^\\d+$" }, false],
  [{ pattern: "[a-z]" }, false],
])("%j goes into a compatible server's grammar: %s", (constraint, sent) => {
  const { properties } = wireOf(objectOf({ text: { ...TEXT, ...constraint } }), COMPATIBLE);
  const rest = sent ? constraint : { description: expect.any(String) };
  expect(properties).toEqual({ text: { ...TEXT, ...rest } });
});

describe("Anthropic's form", () => {
  const many = (count: number, schema: Json) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`key${index}`, schema]));

  test("tells in words what it cannot enforce", () => {
    const schema = objectOf({ age: { type: "integer", minimum: 1, description: "In years." } });
    expect(wireOf(schema, ANTHROPIC).properties).toEqual({
      age: { type: "integer", description: "In years.\n{minimum: 1}" },
    });
  });

  test("restores an enum's letter case, unless that is a guess", () => {
    const plan = planFor({ type: "array", items: { enum: ["Calm", "ab", "AB"] } }, ANTHROPIC);
    expect(plan.read({ value: ["calm", "Ab", "other"] })).toEqual(["Calm", "Ab", "other"]);
  });

  test.each<[string, JsonObject, string]>([
    ["24 optional keys", objectOf(many(24, TEXT), []), "schema"],
    ["25 optional keys", objectOf(many(25, TEXT), []), "prompt"],
    ["16 unions", objectOf(many(16, { type: ["string", "null"] })), "schema"],
    ["17 unions", objectOf(many(17, { type: ["string", "null"] })), "prompt"],
    ["recursion", objectOf({ next: { $ref: "#" } }, []), "prompt"],
    ["an object with no listed keys", objectOf({ map: { type: "object" } }), "prompt"],
  ])("with %s is chosen as it should be", (_, schema, mode) => {
    expect(planFor(schema, ANTHROPIC).mode).toBe(mode);
  });
});

test("references that multiply are not written out", () => {
  const levels = Array.from({ length: 30 }, (_, level) => {
    const next = level < 29 ? { $ref: `#/$defs/${level + 1}` } : TEXT;
    return objectOf({ left: next, right: next });
  });
  const schema = { $ref: "#/$defs/0", $defs: Object.fromEntries(levels.entries()) };
  expect(planFor(schema, OPENAI, loosened(OPENAI)).mode).toBe("prompt");
});
