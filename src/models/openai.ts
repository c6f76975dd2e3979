import type { ChatCompletionCreateParamsNonStreaming as Request } from "openai/resources/chat/completions";
import { isObject, type JsonObject } from "../core/json.ts";
import type { ModelSettings, Question, Tokens } from "../core/model.ts";
import { addressOf } from "./address.ts";
import {
  type Completion,
  countOf,
  cutOff,
  type Failure,
  type Provider,
  stopped,
  systemText,
  textOf,
  turnsOf,
} from "./provider.ts";
import { COMPATIBLE, loosened, OPENAI } from "./schema/dialects.ts";
import { listAt, objectAt, textAt } from "./schema/parts.ts";
import { type Plan, planner } from "./schema/plan.ts";

const OPENAI_HOSTS = /(^|\.)(api\.openai\.com|openai\.azure\.com)$/;

const planForOpenai = planner([OPENAI, loosened(OPENAI)]);
const planForOthers = planner([COMPATIBLE, loosened(COMPATIBLE)]);

export function openai(settings: ModelSettings, key: string | undefined): Provider {
  const url = addressOf("openai", settings);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
  const official = OPENAI_HOSTS.test(url.hostname);
  // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
  const capField = settings.max_tokens_field ?? (official ? "max_completion_tokens" : "max_tokens");

  return {
    url,
    headers: key === undefined ? {} : { authorization: `Bearer ${key}` },
    plan: (schema) => (official ? planForOpenai : planForOthers)(schema, settings.json),
    request(question, plan): Request {
      const system = systemText(question, plan);
      const turns = turnsOf(question);
      return {
        ...settings.extra,
        // A server with a single model needs no name.
        model: settings.model as string,
        messages: system ? [{ role: "system", content: system }, ...turns] : turns,
        [capField]: question.maxTokens,
        response_format: responseFormat(plan),
      };
    },
    read,
  };
}

function responseFormat(plan: Plan): Request["response_format"] {
  if (plan.mode !== "schema") return plan.mode === "object" ? { type: "json_object" } : undefined;
  const { schema, strict } = plan;
  return { type: "json_schema", json_schema: { name: "answer", strict, schema } };
}

function read(body: JsonObject, { maxTokens }: Question): Completion | Failure | undefined {
  if (body.choices === undefined) return undefined;
  const [choice] = listAt(body, "choices");
  if (!isObject(choice)) return { error: "the reply has no choices" };
  if (choice.error) return { error: choice.error };

  const message = objectAt(choice, "message");
  const text = textOf(message.content);
  const tokens = tokensOf(objectAt(body, "usage"));
  const refusal = textAt(message, "refusal");
  if (refusal) {
    return { text: text || refusal, tokens, unfinished: stopped(`the model refused: ${refusal}`) };
  }

  // Servers have many words for a normal end, so it is the others that are listed.
  const finish = textAt(choice, "finish_reason")?.toLowerCase();
  switch (finish) {
    case "length":
    case "model_length":
    case "max_tokens":
      return { text, tokens, unfinished: cutOff(maxTokens, text) };
    case "content_filter":
      return {
        text,
        tokens,
        unfinished: stopped("the provider's content filter stopped the answer"),
      };
    case "tool_calls":
    case "function_call":
      return { text, tokens, unfinished: stopped("the model called a tool instead of answering") };
    case "error":
    case "abort":
    case "insufficient_system_resource":
      return { error: `the answer broke off (finish_reason: ${finish})` };
    default: {
      // vLLM's reasoning parser can take the whole answer for a thought.
      const thought = textOf(message.reasoning_content) || textOf(message.reasoning);
      return { text: text.trim() === "" && thought ? thought : text, tokens };
    }
  }
}

/** `prompt_tokens` includes cached ones. Some servers count thinking only in the total. */
function tokensOf(usage: JsonObject): Tokens | undefined {
  const input = countOf(usage.prompt_tokens);
  const output = countOf(usage.completion_tokens);
  if (input === undefined || output === undefined) return undefined;
  return { input, output: Math.max(output, (countOf(usage.total_tokens) ?? 0) - input) };
}
