import type { Json, JsonObject } from "./json.ts";

/** One entry of `models` in rig.yaml. */
export interface ModelSettings {
  api: "openai" | "anthropic" | "offline";
  url?: string;
  model?: string;
  /** The name of a secret. */
  key?: string;
  json?: "schema" | "object" | "prompt";
  max_tokens_field?: "max_tokens" | "max_completion_tokens";
  /** Further fields for the request's body, such as `temperature`. */
  extra?: JsonObject;
  /** Per million tokens. */
  price?: { input: number; output: number };
}

export interface Turn {
  role: "user" | "assistant";
  content: string;
}

export interface Question {
  /** The persona. */
  system: string | undefined;
  turns: Turn[];
  /** The author's own schema. The caller judges the answer by it. */
  schema: JsonObject;
  maxTokens: number;
  /** Differs for each run and step; the offline model draws its answer from it. */
  seed: string;
  signal: AbortSignal;
}

export interface Tokens {
  input: number;
  output: number;
}

/** What came back and was paid for. `tokens` is undefined if the server did not count them. */
export type Reply = { text: string; tokens: Tokens | undefined } & Content;

type Content =
  /** `exact` is the value with its long whole numbers as text, if it has any. */
  | { kind: "json"; value: Json; exact?: Json }
  /** Prose, nothing, broken JSON: worth a repair. */
  | { kind: "malformed"; problem: string }
  /** Cut off, refused or filtered: asking again would not help. */
  | { kind: "stopped"; problem: string };

/** Makes one call and never retries. Rejects with a Fault, or with the signal's reason. */
export type Model = (question: Question) => Promise<Reply>;
