import { messageOf } from "../core/errors.ts";
import { isObject, type Json, parseJson } from "../core/json.ts";
import { keepLongNumbers } from "../core/long-numbers.ts";
import type { Reply } from "../core/model.ts";
import type { Secrets } from "../core/secrets.ts";
import { quote } from "./failure.ts";
import type { Completion } from "./provider.ts";
import type { Plan } from "./schema/plan.ts";

const END_OF_THOUGHT = /<\/think(?:ing)?>/i;
const FENCED = /^```(?:json)?([^]*)```$/i;

export function replyOf(completion: Completion, plan: Plan, secrets: Secrets): Reply {
  const { tokens: counted, unfinished } = completion;
  // Some servers count nothing and say zero, which must not turn the budget off.
  const tokens = counted && counted.input + counted.output > 0 ? counted : undefined;
  const text = secrets.mask(completion.text);
  if (unfinished) {
    return { kind: unfinished.kind, problem: quote(unfinished.problem, secrets), text, tokens };
  }
  if (text.trim() === "") {
    return { kind: "malformed", problem: "the answer is empty", text, tokens };
  }

  let value: Json, kept: Json;
  try {
    [value, kept] = parseAnswer(text);
  } catch (error) {
    const problem = `the answer is not JSON (${quote(messageOf(error), secrets)})`;
    return { kind: "malformed", problem, text, tokens };
  }
  const exact = kept === value ? {} : { exact: plan.read(maskStrings(kept, secrets)) };
  // JSON's escapes can hide a secret from a search of the text.
  if (text.includes("\\")) {
    const masked = maskStrings(value, secrets);
    const maskedText = JSON.stringify(masked);
    if (maskedText !== JSON.stringify(value)) {
      return { kind: "json", value: plan.read(masked), ...exact, text: maskedText, tokens };
    }
  }
  return { kind: "json", value: plan.read(value), ...exact, text, tokens };
}

/**
 * The text as it is, or else without one leading thought and one enclosing fence. Braces are never
 * hunted for: JSON in the midst of prose may be an example, or a draft that the model rejected.
 */
function parseAnswer(text: string): [value: Json, kept: Json] {
  const whole = text.trim();
  try {
    return parsed(unfenced(whole));
  } catch (error) {
    // Chat templates often write the opening tag themselves, so only the closing one is looked for.
    const end = END_OF_THOUGHT.exec(whole);
    if (!end) throw error;
    return parsed(unfenced(whole.slice(end.index + end[0].length).trim()));
  }
}

function parsed(json: string): [value: Json, kept: Json] {
  const value = parseJson(json);
  return [value, keepLongNumbers(json, value)];
}

function unfenced(text: string): string {
  return FENCED.exec(text)?.[1] ?? text;
}

function maskStrings(value: Json, secrets: Secrets): Json {
  if (typeof value === "string") return secrets.mask(value);
  if (Array.isArray(value)) return value.map((item) => maskStrings(item, secrets));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [secrets.mask(key), maskStrings(field, secrets)]),
  );
}
