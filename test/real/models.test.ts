import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { JsonObject } from "../../src/core/json.ts";
import type { ModelSettings, Question } from "../../src/core/model.ts";
import { compiled, objectOf } from "../models/schemas.ts";
import { connect, faultOf } from "../models/support.ts";
import { startLlama } from "./support/llama.ts";
import { CONTEXT_TOKENS } from "./support/tiny-model.ts";

let llama: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

function ask(api: ModelSettings["api"], question: Partial<Question> = {}, path = "") {
  const settings = { api, url: llama.url + path, key: undefined };
  return connect(settings)({ maxTokens: 3000, ...question });
}

const SHORT = { type: "string", maxLength: 8 };
const LINK = { $ref: "#/$defs/link" };

describe("through OpenAI's API, the server enforces", () => {
  test.each<[string, JsonObject]>([
    ["a verdict", objectOf({ approved: { type: "boolean" }, reason: SHORT })],
    ["optional keys", objectOf({ a: SHORT, b: SHORT, c: { type: "boolean" } }, ["a"])],
    ["a list at the root", { type: "array", items: SHORT, minItems: 2, maxItems: 3 }],
    ["bounds", objectOf({ size: { type: "integer", minimum: 3, maximum: 7 } })],
    ["a union", { oneOf: ["a", "b"].map((kind) => objectOf({ kind: { const: kind }, SHORT })) }],
    ["recursion", { ...LINK, $defs: { link: objectOf({ name: SHORT, next: LINK }, ["name"]) } }],
    ["free keys", { type: "object", additionalProperties: { type: "boolean" } }],
    ["a format", objectOf({ id: { type: "string", format: "uuid" } })],
    ...[1999, 2000, 100_000].map((maxLength): [string, JsonObject] => [
      `a maxLength of ${maxLength}`,
      objectOf({ text: { type: "string", minLength: 1, maxLength } }),
    ]),
    ["a long list", { type: "array", items: { type: "boolean" }, maxItems: 1000 }],
    ["a longer list", { type: "array", items: { type: "boolean" }, maxItems: 1999 }],
    [
      "many long texts",
      objectOf({
        a: { type: "string", maxLength: 1500 },
        list: {
          type: "array",
          maxItems: 50,
          items: objectOf({ b: { type: "string", maxLength: 1500 } }),
        },
      }),
    ],
    ...["^[a-z]{3}-[0-9]{2}$", "^(?:a|b)/[a-z_-]{1,5}\\.md$"].map(
      (pattern): [string, JsonObject] => [pattern, objectOf({ id: { type: "string", pattern } })],
    ),
  ])("%s", async (_, schema) => {
    const reply = await ask("openai", { schema });
    expect(reply, reply.text).toMatchObject({ kind: "json" });
    expect(
      reply.kind === "json" && compiled(schema).check(reply.value),
      reply.text,
    ).toBeUndefined();
  });
});

test.each([
  "^\\d{4}$",
  "^[\\w-]{2,5}$",
  "^[a-z\\-]{2}$",
  "^a\\/c$",
  "^[^/]+$",
  "^.+$",
  '^a"b$',
  "^[a-z]{1,3000}$",
])("the pattern %s, which would break the server's grammar, spares the rest", async (pattern) => {
  const reply = await ask("openai", { schema: objectOf({ id: { type: "string", pattern } }) });
  expect(reply).toMatchObject({ kind: "json", value: { id: expect.any(String) } });
});

test("through Anthropic's API, the server ignores the schema, and its prose is kept", async () => {
  const reply = await ask("anthropic");
  expect(reply).toMatchObject({ kind: "malformed", text: expect.stringMatching(/\S/) });
});

describe.each(["openai", "anthropic"] as const)("%s", (api) => {
  const saying = (content: string) => ({ turns: [{ role: "user" as const, content }] });

  test("a cut-off answer is stopped, and its tokens are counted, cached or not", async () => {
    const question = { ...saying("x".repeat(500)), maxTokens: 2 };
    const [first, second] = [await ask(api, question), await ask(api, question)];
    expect(first).toMatchObject({ kind: "stopped", tokens: { output: 2 } });
    expect(first.tokens!.input).toBeGreaterThan(500);
    expect(second.tokens).toEqual(first.tokens);
  });

  test("a prompt beyond the context is a lasting fault, in the server's words", async () => {
    const fault = await faultOf(ask(api, saying("x".repeat(CONTEXT_TOKENS))));
    expect(fault).toMatchObject({ passing: false, inDoubt: false });
    expect(fault.message).toMatch(/answered 400: .*context size/);
  });

  test("a wrong path is a lasting fault that points to the url", async () => {
    const fault = await faultOf(ask(api, {}, "/nothing"));
    expect(fault).toMatchObject({ passing: false, message: expect.stringContaining('"url"') });
  });
});
