import { describe, expect, test } from "vitest";
import type { HttpRequest } from "../../src/core/http.ts";
import type { ModelSettings, Question } from "../../src/core/model.ts";
import { checkExtra } from "../../src/models/settings.ts";
import { connect, faultOf, KEY, NOTE } from "./support.ts";

/** What would be sent. Nothing is, so the vendors' own addresses can be named. */
async function requestFor(settings: ModelSettings, question?: Partial<Question>) {
  const requests: HttpRequest[] = [];
  const ask = connect(settings, async (request) => {
    requests.push(request);
    return { status: 500, headers: {}, body: Buffer.alloc(0) };
  });
  await faultOf(ask(question));
  expect(requests).toHaveLength(1);
  const { url, headers, body } = requests[0]!;
  return { url, headers, body: JSON.parse(body!) };
}

const LOCAL = { api: "openai", url: "http://model.test/v1" } as const;
const USER = { role: "user", content: "Write a note." };

test.each<[ModelSettings["api"], string | undefined, string]>([
  ["openai", undefined, "https://api.openai.com/v1/chat/completions"],
  ["openai", "http://a.test/v1/?version=2", "http://a.test/v1/chat/completions?version=2"],
  ["openai", "http://a.test/chat/completions", "http://a.test/chat/completions"],
  ["anthropic", undefined, "https://api.anthropic.com/v1/messages"],
  ["anthropic", "http://a.test/v1", "http://a.test/v1/messages"],
  ["anthropic", "http://a.test/gate/", "http://a.test/gate/v1/messages"],
])("%s at %s posts to %s", async (api, url, endpoint) => {
  expect((await requestFor({ api, url })).url).toBe(endpoint);
});

describe("OpenAI's API", () => {
  test("sends no optional field", async () => {
    const { headers, body } = await requestFor({ api: "openai" }, { system: "Be brief." });
    expect(headers).toMatchObject({ authorization: `Bearer ${KEY}` });
    expect(body).toEqual({
      model: "some-model",
      messages: [{ role: "system", content: "Be brief." }, USER],
      max_completion_tokens: 500,
      response_format: {
        type: "json_schema",
        json_schema: { name: "answer", strict: true, schema: expect.any(Object) },
      },
    });
  });

  test("shows the model the schema where the server may only enforce it", async () => {
    const { body } = await requestFor(LOCAL, { system: "Be brief." });
    const [persona, instruction] = body.messages[0].content.split("\n\n");
    expect(persona).toBe("Be brief.");
    expect(instruction).toContain(JSON.stringify(body.response_format.json_schema.schema));
  });

  test("names the cap as other servers do, unless told otherwise", async () => {
    expect((await requestFor(LOCAL)).body.max_tokens).toBe(500);
    const { body } = await requestFor({ ...LOCAL, max_tokens_field: "max_completion_tokens" });
    expect([body.max_tokens, body.max_completion_tokens]).toEqual([undefined, 500]);
  });

  test.each([
    ["object", { type: "json_object" }],
    ["prompt", undefined],
  ] as const)("json: %s asks in words", async (json, format) => {
    const { body } = await requestFor({ ...LOCAL, json });
    expect(body.response_format).toEqual(format);
    expect(body.messages[0].content).toContain(`JSON Schema:\n${JSON.stringify(NOTE)}`);
  });

  test("sends no key if there is none", async () => {
    const { headers } = await requestFor({ ...LOCAL, key: undefined });
    expect(headers).not.toHaveProperty("authorization");
  });
});

test("Anthropic's API gets the format beside the author's own output_config", async () => {
  const settings = { api: "anthropic", extra: { output_config: { effort: "low" } } } as const;
  const { headers, body } = await requestFor(settings, { system: "Be brief." });
  expect(headers).toMatchObject({ "x-api-key": KEY, "anthropic-version": "2026-10-21" });
  expect(body).toEqual({
    model: "some-model",
    system: "Be brief.",
    messages: [USER],
    max_tokens: 500,
    output_config: { effort: "low", format: { type: "json_schema", schema: expect.any(Object) } },
  });
});

test("a repair of an empty answer sends no empty turn", async () => {
  const { body } = await requestFor(LOCAL, { turns: [{ role: "assistant", content: " " }] });
  expect(body.messages.at(-1).content).toBe("(no answer)");
});

test("a missing key is an error, not a reason to go offline", () => {
  expect(() => connect({ ...LOCAL, key: "UNSET" })).toThrow("UNSET is not set");
});

test.each(["max_tokens", "stream", "n"])("extra may not set %s", (field) => {
  expect(() => checkExtra({ ...LOCAL, extra: { [field]: 2 } })).toThrow(`"${field}"`);
});
