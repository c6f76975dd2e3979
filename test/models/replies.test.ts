import { describe, expect, test } from "vitest";
import {
  answer,
  httpError,
  modelServer,
  says,
  type ScriptedReply,
} from "../support/model-server.ts";
import { connect, faultOf, KEY } from "./support.ts";

type Api = "openai" | "anthropic";

async function ask(api: Api, reply: ScriptedReply) {
  const server = await modelServer(() => reply);
  try {
    return await connect({ api, url: server.url })();
  } finally {
    expect(server.requests).toHaveLength(1);
  }
}

const JSON_TEXT = '{"note":"hi"}';
const FENCE = "```";
const choice = (fields: object, usage?: object) => httpError(200, { choices: [fields], usage });

describe.each<Api>(["openai", "anthropic"])("%s", (api) => {
  test("gives the value, the text and the tokens", async () => {
    expect(await ask(api, answer({ note: "hi" }))).toEqual({
      kind: "json",
      value: { note: "hi" },
      text: JSON_TEXT,
      tokens: { input: 10, output: 5 },
    });
  });

  test("leaves tokens undefined if the server counts none", async () => {
    expect((await ask(api, answer({}, { usage: null }))).tokens).toBeUndefined();
  });

  test.each([
    `\uFEFF\n ${JSON_TEXT}\n`,
    `${FENCE}json\r\n${JSON_TEXT}\r\n${FENCE}`,
    `${FENCE}\n${JSON_TEXT}\n${FENCE}\n`,
    `<think>{"note":"draft"}</think>\n${JSON_TEXT}`,
    `so then</think>\n${FENCE}JSON\n${JSON_TEXT}\n${FENCE}`,
  ])("reads %j", async (text) => {
    expect(await ask(api, says(text))).toMatchObject({ value: { note: "hi" }, text });
  });

  test("leaves tags and fences inside a value alone", async () => {
    const value = { note: `</think>${FENCE}1${FENCE}` };
    expect(await ask(api, answer(value))).toMatchObject({ value });
    const fenced = `${FENCE}json\n${JSON.stringify(value)}\n${FENCE}`;
    expect(await ask(api, says(fenced))).toMatchObject({ value });
  });

  test.each([
    "",
    " \n",
    `Here it is: ${JSON_TEXT}`,
    `${JSON_TEXT} Hope that helps`,
    `Here:\n${FENCE}json\n${JSON_TEXT}\n${FENCE}`,
    `<think>${JSON_TEXT}`,
    `<think>a</think><think>b</think>${JSON_TEXT}`,
    '{"note":',
    '{"note":1e999}',
    "[".repeat(100) + "]".repeat(100),
  ])("takes %j as malformed, and keeps it", async (text) => {
    expect(await ask(api, says(text))).toMatchObject({ kind: "malformed", text });
  });

  test.each([
    ["length", /cut off \(max_tokens is 500\)/],
    ["content_filter", /filter|refused/],
    ["tool_calls", /tool/],
  ])("does not use valid JSON that ended with %s", async (finish, problem) => {
    expect(await ask(api, says(JSON_TEXT, { finish }))).toEqual({
      kind: "stopped",
      problem: expect.stringMatching(problem),
      text: JSON_TEXT,
      tokens: { input: 10, output: 5 },
    });
  });

  test.each([
    says(`my key is ${KEY}`),
    answer({ note: KEY, [KEY]: 1 }),
    says(`{"note":"\\u0073${KEY.slice(1)}"}`),
    says(KEY, { finish: "content_filter" }),
    httpError(401, { error: { message: `bad key ${KEY}` } }),
    httpError(401, { error: { message: `${"x".repeat(380)} ${KEY}` } }),
    httpError(200, `<html>${KEY}`),
    httpError(200, { error: { message: "no", code: KEY, metadata: { raw: KEY } } }),
    httpError(401, `{"error":{"message":"\\u0073${KEY.slice(1)}"}}`),
    httpError(302, "", { location: `http://${KEY}.test/` }),
  ])("masks the key (%#)", async (reply) => {
    const shown = JSON.stringify(await ask(api, reply).catch((fault) => fault.message));
    expect(shown).toContain("[KEY]");
    expect(shown).not.toContain(KEY.slice(1, 12));
  });

  const error = (fields: object) => ({ error: { message: "their words", ...fields } });
  test.each<[number, unknown, boolean, Record<string, string>?]>([
    [400, error({ type: "invalid_request_error" }), false],
    [400, [error({ code: 400, status: "INVALID_ARGUMENT" })], false],
    [400, { object: "error", message: "their words" }, false],
    [401, error({}), false],
    [402, error({}), false],
    [402, error({}), true, { "retry-after": "3" }],
    [404, { error: "their words" }, false],
    [422, { detail: "their words" }, false],
    [408, error({}), true],
    [409, error({}), true],
    [429, error({ code: "rate_limit_exceeded" }), true],
    [429, error({ type: "insufficient_quota" }), false, { "x-should-retry": "true" }],
    [429, error({ code: "credit_balance_exhausted" }), false],
    [429, error({ code: "organization_usage_limit_exceeded" }), false],
    [429, error({ code: "api_key_spend_limit_exceeded" }), false],
    [429, error({ details: { error_code: "enforced_spend_limit_reached" } }), false],
    [500, error({}), false, { "x-should-retry": "false" }],
    [400, error({}), true, { "x-should-retry": "true" }],
    [502, "<html>\ntheir\n  words</html>", true],
    [529, error({ type: "overloaded_error" }), true],
    [200, error({ code: 502 }), true],
    [200, error({ code: 402 }), false],
    [200, error({ code: "context_length_exceeded" }), false],
    [200, error({ message: "Provider returned error", metadata: { raw: "their words" } }), true],
  ])("%i %j: passing is %s", async (status, body, passing, headers) => {
    const fault = await faultOf(ask(api, httpError(status, body, headers)));
    expect(fault.message).toMatch(new RegExp(`^127.0.0.1:\\d+ answered ${status}.*their words`));
    expect(fault.passing).toBe(passing);
  });

  test.each([
    [401, {}, "their words. Set a valid key: cronrig secret set KEY"],
    [402, {}, "their words. Add credit"],
    [429, { type: "insufficient_quota" }, "their words (insufficient_quota). Add credit"],
    [404, {}, `their words. Check the model's "url" and "model"`],
  ])("%i %j says what to do", async (status, fields, words) => {
    const fault = await faultOf(ask(api, httpError(status, error(fields))));
    expect(fault.message).toContain(words);
  });

  test.each([
    [200, true],
    [504, true],
    [500, false],
    [429, false],
  ])("an error with status %i may have been paid for: %s", async (status, inDoubt) => {
    expect(await faultOf(ask(api, httpError(status, error({}))))).toMatchObject({ inDoubt });
  });

  test("names no wait when waiting will not help", async () => {
    const reply = httpError(429, error({ type: "insufficient_quota" }), { "retry-after": "3" });
    expect((await faultOf(ask(api, reply))).retryAfterMs).toBeUndefined();
  });

  test("passes on Retry-After, by the given clock", async () => {
    const reply = httpError(429, "", { "retry-after": "Mon, 01 Mar 2027 07:01:30 GMT" });
    expect(await faultOf(ask(api, reply))).toMatchObject({ retryAfterMs: 90_000, inDoubt: false });
  });

  test("keeps an error to one short, inert line", async () => {
    const { message } = await faultOf(ask(api, httpError(500, "a\u001b[2J\n".repeat(5000))));
    expect(message).toMatch(/^[ -~]{1,500}…$/);
  });

  test.each(["", " \n \n", '\n{"choices":[{"mess'])("retries a 200 of %j", async (body) => {
    const fault = await faultOf(ask(api, httpError(200, body)));
    expect(fault).toMatchObject({ passing: true, inDoubt: true });
  });

  test.each(["<html>Welcome</html>", '{"ok":true}'])("blames the url for %j", async (body) => {
    const fault = await faultOf(ask(api, httpError(200, body)));
    expect(fault).toMatchObject({ passing: false, message: expect.stringContaining('"url"') });
  });

  test("never follows a redirect", async () => {
    const other = await modelServer(() => answer({}));
    const fault = await faultOf(ask(api, httpError(307, "", { location: `${other.url}/hidden` })));
    expect(fault.passing).toBe(false);
    expect(fault.message).toContain(new URL(other.url).host);
    expect(fault.message).not.toContain("hidden");
    expect(other.requests).toEqual([]);
  });
});

describe("OpenAI's envelope", () => {
  test("a refusal is given in the model's words", async () => {
    const reply = choice({ message: { content: JSON_TEXT, refusal: "I can't" } });
    const problem = "the model refused: I can't";
    expect(await ask("openai", reply)).toMatchObject({ kind: "stopped", problem });
  });

  test.each([
    { message: { content: null, reasoning_content: JSON_TEXT }, finish_reason: "stop" },
    { message: { content: "", reasoning: JSON_TEXT }, finish_reason: "stop" },
    { message: { content: JSON_TEXT, reasoning: '{"note":"draft"}' }, finish_reason: "eos" },
    { message: { content: [{ type: "thinking" }, { type: "text", text: JSON_TEXT }] } },
  ])("finds the answer in %j", async (fields) => {
    expect(await ask("openai", choice(fields))).toMatchObject({ value: { note: "hi" } });
  });

  test("reads past padding", async () => {
    const body = `\n \n${JSON.stringify({ choices: [{ message: { content: JSON_TEXT } }] })}`;
    expect(await ask("openai", httpError(200, body))).toMatchObject({ value: { note: "hi" } });
  });

  test("says when thinking used up the cap", async () => {
    const reply = choice({ message: { reasoning: JSON_TEXT }, finish_reason: "length" });
    expect(await ask("openai", reply)).toMatchObject({
      problem: expect.stringMatching(/thinking/),
    });
  });

  test.each([
    [httpError(200, { choices: [] }), true],
    [says(JSON_TEXT, { finish: "error" }), true],
    [choice({ message: { content: JSON_TEXT }, error: { code: 503, message: "down" } }), true],
    [choice({ finish_reason: "error", error: { code: 403, message: "flagged" } }), false],
  ])("fails on a broken choice (%#)", async (reply, passing) => {
    expect((await faultOf(ask("openai", reply))).passing).toBe(passing);
  });

  test("counts cached tokens once, and thinking that is only in the total", async () => {
    const usage = {
      prompt_tokens: 100,
      prompt_tokens_details: { cached_tokens: 80 },
      completion_tokens: 5,
      total_tokens: 150,
    };
    const { tokens } = await ask("openai", choice({ message: { content: "1" } }, usage));
    expect(tokens).toEqual({ input: 100, output: 50 });
  });
});

describe("Anthropic's envelope", () => {
  test("takes the text blocks only, and counts the cache", async () => {
    const reply = httpError(200, {
      content: [
        { type: "thinking", thinking: '{"note":"draft"}' },
        { type: "text", text: '{"note":' },
        { type: "text", text: '"hi"}' },
      ],
      stop_reason: "end_turn",
      usage: {
        input_tokens: 1,
        cache_creation_input_tokens: 20,
        cache_read_input_tokens: 300,
        output_tokens: 7,
      },
    });
    const tokens = { input: 321, output: 7 };
    expect(await ask("anthropic", reply)).toMatchObject({ value: { note: "hi" }, tokens });
  });

  test.each([
    ["schema_enforcement_failed", "malformed"],
    ["model_context_window_exceeded", "stopped"],
    ["pause_turn", "stopped"],
    ["stop_sequence", "stopped"],
    ["something_new", "stopped"],
  ])("%s is %s", async (finish, kind) => {
    expect((await ask("anthropic", says(JSON_TEXT, { finish }))).kind).toBe(kind);
  });

  test("names a refusal's category", async () => {
    const details = { category: "reasoning_extraction", explanation: "Not that." };
    const reply = httpError(200, { content: [], stop_reason: "refusal", stop_details: details });
    const problem = "the model refused: reasoning_extraction: Not that.";
    expect(await ask("anthropic", reply)).toMatchObject({ kind: "stopped", problem });
  });
});
