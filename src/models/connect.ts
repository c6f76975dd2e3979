import type { Clock } from "../core/clock.ts";
import type { Http } from "../core/http.ts";
import { isObject, type Json, parseJson } from "../core/json.ts";
import type { Model, ModelSettings, Question } from "../core/model.ts";
import type { Secrets } from "../core/secrets.ts";
import { replyOf } from "./answer.ts";
import { anthropic } from "./anthropic.ts";
import { type Call, errorIn, providerFault, redirectFault, unreadableFault } from "./failure.ts";
import { openai } from "./openai.ts";
import type { Completion, Provider } from "./provider.ts";
import { checkExtra } from "./settings.ts";

const PROVIDERS = { openai, anthropic };

const utf8 = new TextDecoder();

export function connectModel(
  settings: ModelSettings,
  { http, secrets, clock }: { http: Http; secrets: Secrets; clock: Clock },
): Model {
  if (settings.api === "offline") {
    let loaded: Promise<{ offline: Model }> | undefined;
    return async (question) => (await (loaded ??= import("./offline/model.ts"))).offline(question);
  }

  checkExtra(settings);
  const key = settings.key === undefined ? undefined : secrets.get(settings.key);
  const provider = PROVIDERS[settings.api](settings, key);
  const { url } = provider;
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    ...provider.headers,
  };

  return async (question) => {
    const plan = provider.plan(question.schema);
    const body = JSON.stringify(provider.request(question, plan));
    const { signal } = question;
    const reply = await http({ url: url.href, method: "POST", headers, body, signal });
    const call = { url, reply, keyName: settings.key, secrets, clock };
    return replyOf(completionOf(call, provider, question), plan, secrets);
  };
}

function completionOf(call: Call, provider: Provider, question: Question): Completion {
  const { status } = call.reply;
  if (status >= 300 && status < 400) throw redirectFault(call);

  const text = utf8.decode(call.reply.body);
  const body = jsonIn(text);
  const error = errorIn(body);
  if (error !== undefined || status >= 400) throw providerFault(error ?? body ?? text, call);

  const result = isObject(body) ? provider.read(body, question) : undefined;
  if (result === undefined) throw unreadableFault(text, body !== undefined, call);
  if ("error" in result) throw providerFault(result.error, call);
  return result;
}

function jsonIn(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
