import type { Clock } from "../core/clock.ts";
import { Fault } from "../core/errors.ts";
import type { HttpReply } from "../core/http.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, inert, oneLine } from "../core/text.ts";
import { isPassingStatus, retryAfterMs } from "../http/status.ts";
import { objectAt, textAt } from "./schema/parts.ts";

const LONGEST_WORDS = 400;

const NO_CREDIT =
  /^(insufficient_quota|credit_balance_exhausted|billing_error|billing_.*_reached|.*_(spend|usage)_limit_(exceeded|reached))$/;

/** For an error inside a 200 that has a name but no number. Any other is taken for a 502. */
const LASTING_NAMES =
  /invalid|authentication|permission|not_found|too_large|context_(length|size)|content_(filter|policy)/;

export interface Call {
  url: URL;
  reply: HttpReply;
  /** The name of the secret that was sent, if one was. */
  keyName: string | undefined;
  secrets: Secrets;
  clock: Clock;
}

/** Words from outside, fit for a reason. Masking comes first, as clipping could halve a key. */
export function quote(words: string, secrets: Secrets): string {
  return clip(inert(oneLine(secrets.maskError(words))), LONGEST_WORDS);
}

/** The error that a body holds, if it holds one. Gemini wraps it in a list. */
export function errorIn(body: Json | undefined): Json | undefined {
  const first = Array.isArray(body) ? body[0] : body;
  if (!isObject(first)) return undefined;
  return first.error || (first.object === "error" ? first : undefined);
}

export function providerFault(error: Json, call: Call): Fault {
  const { url, reply, secrets, clock } = call;
  const fields = isObject(error) ? error : {};
  const names = namesOf(fields);
  const accepted = reply.status < 300;
  const status = accepted ? statusWithin(fields, names) : reply.status;
  const waitMs = retryAfterMs(reply.headers, clock.now());

  const shouldRetry = reply.headers["x-should-retry"];
  // A 402 that names a wait is for credit that requests in flight have merely reserved.
  const noCredit =
    names.some((name) => NO_CREDIT.test(name)) || (status === 402 && waitMs === undefined);
  const byStatus = isPassingStatus(status) || status === 402;
  const passing = !noCredit && shouldRetry !== "false" && (shouldRetry === "true" || byStatus);

  const label = quote([...new Set(names)].join(", "), secrets);
  const words = quote(wordsOf(error), secrets) || "no reason was given";
  const verdict = accepted ? `${reply.status} with an error` : status;
  const problem = `${url.host} answered ${verdict}: ${words}${label && ` (${label})`}`;
  const advice = noCredit ? "Add credit, or raise the provider's limit" : adviceFor(status, call);
  const message = advice ? `${problem.replace(/\.$/, "")}. ${advice}` : problem;
  const inDoubt = accepted || status === 504 || status === 524;
  return new Fault(message, { passing, retryAfterMs: passing ? waitMs : undefined, inDoubt });
}

export function redirectFault({ url, reply, secrets }: Call): Fault {
  const target = URL.parse(reply.headers.location ?? "", url.href);
  const place = target ? quote(`${target.protocol}//${target.host}`, secrets) : "another address";
  return new Fault(
    `${url.host} answered ${reply.status}, a redirect to ${place}, which a key never follows. ` +
      `If you trust it, make it the model's "url"`,
  );
}

/** For a 200 whose body is no reply of this API. */
export function unreadableFault(
  text: string,
  isJson: boolean,
  { url, reply, secrets }: Call,
): Fault {
  const start = `${url.host} answered ${reply.status}`;
  // A gateway pads a slow answer with blanks, and just stops if the model behind it dies.
  if (!isJson && /^\s*(\{|$)/.test(text)) {
    const problem = text.trim() === "" ? "sent nothing" : "its reply is not whole JSON";
    return new Fault(`${start} but ${problem}`, { passing: true, inDoubt: true });
  }
  const words = clip(quote(text, secrets), 120);
  return new Fault(`${start} with no model's reply: ${words}. Check the model's "url" and "api"`);
}

function adviceFor(status: number, { keyName }: Call): string | undefined {
  if (status === 404) return `Check the model's "url" and "model"`;
  if (status !== 401) return undefined;
  if (keyName === undefined) return `Give the model a "key"`;
  return `Set a valid key: cronrig secret set ${keyName}`;
}

function namesOf(error: JsonObject): string[] {
  const { type, code, status } = error;
  return [type, code, status, objectAt(error, "details").error_code]
    .filter((name) => typeof name === "string" || typeof name === "number")
    .map(String)
    .filter(Boolean);
}

function statusWithin(error: JsonObject, names: string[]): number {
  const code = Number(error.code);
  if (code >= 400 && code <= 599) return code;
  return names.some((name) => LASTING_NAMES.test(name.toLowerCase())) ? 400 : 502;
}

function wordsOf(error: Json): string {
  if (typeof error === "string") return error;
  if (!isObject(error)) return JSON.stringify(error);
  const message = textAt(error, "message") ?? textAt(error, "detail") ?? JSON.stringify(error);
  // OpenRouter says only "Provider returned error", and keeps that provider's words here.
  const upstream = textAt(objectAt(error, "metadata"), "raw");
  return upstream ? `${message}: ${upstream}` : message;
}
