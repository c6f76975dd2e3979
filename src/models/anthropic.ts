import type { MessageCreateParamsNonStreaming as Request } from "@anthropic-ai/sdk/resources/messages";
import type { JsonObject } from "../core/json.ts";
import type { ModelSettings, Question, Tokens } from "../core/model.ts";
import { addressOf } from "./address.ts";
import {
  type Completion,
  countOf,
  cutOff,
  type Provider,
  stopped,
  systemText,
  textOf,
  turnsOf,
} from "./provider.ts";
import { ANTHROPIC } from "./schema/dialects.ts";
import { objectAt, textAt } from "./schema/parts.ts";
import { planner } from "./schema/plan.ts";

const VERSION = "2026-10-21";

const planFor = planner([ANTHROPIC]);

export function anthropic(settings: ModelSettings, key: string | undefined): Provider {
  const url = addressOf("anthropic", settings);
  url.pathname = url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, "/v1/messages");
  // This API has no mode for "any JSON object".
  const mode = settings.json === "object" ? "prompt" : settings.json;

  return {
    url,
    headers: { "anthropic-version": VERSION, ...(key !== undefined && { "x-api-key": key }) },
    plan: (schema) => planFor(schema, mode),
    request(question, plan): Request {
      const request: Request = {
        ...settings.extra,
        model: settings.model as string,
        max_tokens: question.maxTokens,
        system: systemText(question, plan) || undefined,
        messages: turnsOf(question),
      };
      if (plan.mode === "schema") {
        const format = { type: "json_schema", schema: plan.schema } as const;
        request.output_config = { ...request.output_config, format };
      }
      return request;
    },
    read(body, question) {
      if (!Array.isArray(body.content)) return undefined;
      const text = textOf(body.content);
      const tokens = tokensOf(objectAt(body, "usage"));
      return { text, tokens, unfinished: whyUnfinished(body, text, question) };
    },
  };
}

function whyUnfinished(
  body: JsonObject,
  text: string,
  question: Question,
): Completion["unfinished"] {
  const reason = textAt(body, "stop_reason");
  switch (reason) {
    case "end_turn":
      return undefined;
    case "max_tokens":
      return cutOff(question.maxTokens, text);
    case "model_context_window_exceeded":
      return stopped(
        "the answer was cut off because the context window is full. Shorten the prompt",
      );
    case "refusal": {
      const details = objectAt(body, "stop_details");
      const words = [textAt(details, "category"), textAt(details, "explanation") ?? text];
      return stopped(["the model refused", ...words].filter(Boolean).join(": "));
    }
    case "schema_enforcement_failed":
      // It was paid for, and asking again may work: that is what a repair is.
      return { kind: "malformed", problem: `the answer broke off (stop_reason: ${reason})` };
    default:
      return stopped(`the answer did not finish (stop_reason: ${reason ?? "none"})`);
  }
}

/** `input_tokens` leaves out what was written to the cache or read from it. */
function tokensOf(usage: JsonObject): Tokens | undefined {
  const fresh = countOf(usage.input_tokens);
  const output = countOf(usage.output_tokens);
  if (fresh === undefined || output === undefined) return undefined;
  const written = countOf(usage.cache_creation_input_tokens) ?? 0;
  return { input: fresh + written + (countOf(usage.cache_read_input_tokens) ?? 0), output };
}
