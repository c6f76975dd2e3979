import { isObject, type Json, type JsonObject } from "../core/json.ts";
import type { Question, Tokens, Turn } from "../core/model.ts";
import type { Plan } from "./schema/plan.ts";

/** One API's envelope, as data. connect.ts does the sending. */
export interface Provider {
  url: URL;
  headers: Record<string, string>;
  plan(schema: JsonObject): Plan;
  request(question: Question, plan: Plan): object;
  /** Undefined for a body that belongs to some other API. */
  read(body: JsonObject, question: Question): Completion | Failure | undefined;
}

/** What the model said, as yet unmasked and unparsed. */
export interface Completion {
  text: string;
  tokens: Tokens | undefined;
  /** Set if the answer did not end of its own accord, in which case it is never parsed. */
  unfinished?: { kind: "stopped" | "malformed"; problem: string };
}

/** An error that arrived inside a 200. */
export interface Failure {
  error: Json;
}

export function stopped(problem: string): Completion["unfinished"] {
  return { kind: "stopped", problem };
}

export function cutOff(maxTokens: number, text: string): Completion["unfinished"] {
  const when = text.trim() === "" ? " before it began, as thinking counts too" : "";
  return stopped(
    `the answer was cut off${when} (max_tokens is ${maxTokens}). ` +
      "Raise max_tokens or the server's context size, or ask for less",
  );
}

export function systemText({ system }: Question, plan: Plan): string {
  return [system, plan.instruction].filter(Boolean).join("\n\n");
}

/** A repair quotes the last answer, and servers refuse a turn with nothing in it. */
export function turnsOf({ turns }: Question): Turn[] {
  return turns.map(({ role, content }) => ({
    role,
    content: role === "assistant" && content.trim() === "" ? "(no answer)" : content,
  }));
}

export function countOf(value: Json | undefined): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** The text of a message's content: a string, or the text blocks of a list. */
export function textOf(content: Json | undefined): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content
    .filter(isObject)
    .map((block) => (block.type === "text" && typeof block.text === "string" ? block.text : ""))
    .join("");
}
