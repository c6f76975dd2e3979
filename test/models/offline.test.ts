import fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "../../src/core/json.ts";
import { anySchemas, compiled, objectOf, VERDICT } from "./schemas.ts";
import { connect } from "./support.ts";

const ask = connect({ api: "offline", key: "UNSET" }, () => {
  throw new Error("the offline model made a request");
});

async function draw(schema: JsonObject, seed = "seed") {
  const reply = await ask({ schema, seed });
  if (reply.kind !== "json") throw new Error(reply.problem);
  return JSON.parse(reply.text);
}

const draws = (schema: JsonObject, length: number) =>
  Promise.all(Array.from({ length }, (_, seed) => draw(schema, String(seed))));

test("the seed decides the answer", async () => {
  expect(await draws(VERDICT, 20)).toEqual(await draws(structuredClone(VERDICT), 20));
  expect(new Set((await draws(VERDICT, 20)).map(({ reason }) => reason)).size).toBe(20);
});

test("any answer is valid", async () => {
  const property = fc.asyncProperty(anySchemas, fc.string(), async (schema, seed) => {
    expect(compiled(schema).check(await draw(schema, seed))).toBeUndefined();
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each<JsonObject>([
  { type: "string", minLength: 400, maxLength: 401 },
  { type: "string", maxLength: 1 },
  { type: "string", pattern: "^notes/[a-z0-9-]+\\.md$", maxLength: 30 },
  { type: "string", pattern: "^(\\w+ ?)*$", minLength: 60 },
  { type: "string", pattern: "\\S", minLength: 200 },
  { type: "string", pattern: "^[^\\n]+$", minLength: 40, maxLength: 80 },
  { type: "string", pattern: "^(\\w+ ?)*\\.$" },
  { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.001 },
  { type: "integer", maximum: -500, multipleOf: 7 },
  { type: "array", items: { type: "integer" }, contains: { const: 7 }, minItems: 5 },
  { type: "object", patternProperties: { "^x-[a-z]+$": { type: "integer" } }, minProperties: 3 },
  { ...objectOf({ a: { type: "boolean" }, b: {} }, []), dependentRequired: { a: ["b"] } },
  {
    ...objectOf({ kind: { enum: ["a", "b"] }, size: { type: "integer" } }, ["kind"]),
    if: { properties: { kind: { const: "a" } } },
    then: { required: ["size"], properties: { size: { minimum: 1000 } } },
  },
])("meets %j", async (schema) => {
  for (const value of await draws(schema, 20)) {
    expect(compiled(schema).check(value)).toBeUndefined();
  }
});

test.each<JsonObject>([
  { type: "string" },
  { type: "string", minLength: 200, maxLength: 2000 },
  { type: "string", pattern: "\\S", minLength: 200 },
  { type: "string", pattern: "^[^\\n]+$", minLength: 40, maxLength: 80 },
])("text for %j is words, marked as a placeholder", async (schema) => {
  for (const text of await draws(schema, 20)) expect(text).toMatch(/^placeholder( [a-z]+)+$/);
});

test("a judge mostly approves, but not always", async () => {
  const approvals = (await draws(VERDICT, 1000)).filter(({ approved }) => approved).length;
  expect(approvals).toBeGreaterThan(700);
  expect(approvals).toBeLessThan(900);
});

test("a schema that nothing meets gets an answer for the caller to refuse", async () => {
  const schema = { type: "integer", minimum: 2, maximum: 1 };
  expect(compiled(schema).check(await draw(schema))).toMatch(/must be/);
});

test("tokens follow the prompt, and stay within the cap", async () => {
  const turns = [{ role: "user" as const, content: "x".repeat(4000) }];
  const { tokens } = await ask({ turns, schema: {}, maxTokens: 2 });
  expect(tokens).toEqual({ input: 1001, output: 2 });
});

test("the deadline holds", async () => {
  await expect(ask({ signal: AbortSignal.abort(new Error("late")) })).rejects.toThrow("late");
});
