import { virtualClock } from "../../src/core/clock.ts";
import { Fault } from "../../src/core/errors.ts";
import type { ModelSettings, Question } from "../../src/core/model.ts";
import type { Secrets } from "../../src/core/secrets.ts";
import { createHttp } from "../../src/http/client.ts";
import { connectModel } from "../../src/models/connect.ts";

export const KEY = "sk-test-0123456789abcdef";
export const NOW_MS = Date.parse("2027-03-01T07:00:00Z");

export const NOTE = {
  type: "object",
  properties: { note: { type: "string", maxLength: 20 } },
  required: ["note"],
  additionalProperties: false,
};

export const secrets: Secrets = {
  get(name) {
    if (name !== "KEY") throw new Fault(`the secret ${name} is not set`);
    return KEY;
  },
  mask: (text) => text.replaceAll(KEY, "[KEY]"),
  maskError: (text) => text.replaceAll(KEY, "[KEY]"),
};

export function connect(settings: ModelSettings, http = createHttp({})) {
  const parts = { http, secrets, clock: virtualClock(NOW_MS) };
  const model = connectModel({ model: "some-model", key: "KEY", ...settings }, parts);
  return (question: Partial<Question> = {}) =>
    model({
      system: undefined,
      turns: [{ role: "user", content: "Write a note." }],
      schema: NOTE,
      maxTokens: 500,
      seed: "seed",
      signal: new AbortController().signal,
      ...question,
    });
}

export async function faultOf(call: Promise<unknown>): Promise<Fault> {
  const outcome = await call.catch((error) => error);
  if (outcome instanceof Fault) return outcome;
  throw new Error(`expected a Fault, got ${outcome?.stack ?? JSON.stringify(outcome)}`);
}
