import type { Secrets } from "../core/secrets.ts";
import { mapValues } from "../core/shape.ts";
import { parseAddress, type Visit } from "../http/redirects.ts";
import { SECRET_NAME } from "../rig/format.ts";
import { asText, type Scope } from "../template/helpers.ts";
import type { ArgsOf, Checker } from "./kind.ts";

const FIELD = {
  type: ["string", "number", "boolean", "object"],
  additionalProperties: false,
  required: ["secret"],
  properties: { secret: SECRET_NAME, prefix: { type: "string" } },
} as const;

export const REQUEST_KEYS = {
  url: { ...FIELD, type: ["string", "object"], description: "The address, or `{secret}`." },
  query: {
    type: "object",
    additionalProperties: FIELD,
    description: "Added to the address, encoded. A value may be `{secret}`.",
  },
  method: { enum: ["GET", "POST"], description: "Default: POST with `json`, or else GET." },
  json: { description: "The request's body." },
  headers: {
    type: "object",
    additionalProperties: FIELD,
    description: "A value may be `{secret, prefix}`, and then follows no redirect to another host.",
  },
} as const;

type Field = ArgsOf<typeof FIELD>;
type SecretField = Exclude<Field, string | number | boolean>;
/** A secret stays a name until the moment that it is sent. */
type Value = string | SecretField;

export interface Request {
  url: Value;
  query: Record<string, Value>;
  method: string;
  body: string | undefined;
  headers: Record<string, Value>;
}

interface Args {
  url: Field;
  query?: Record<string, Field>;
  method?: string;
  json?: unknown;
  headers?: Record<string, Field>;
}

export function checkRequest(args: Args, checker: Checker): (scope: Scope) => Request {
  const url = checkValue(args.url, checker.at("url"));
  const query = checkValues(args.query, checker.at("query"));
  const headers = checkValues(args.headers, checker.at("headers"));
  const json = args.json === undefined ? undefined : checker.at("json").value(args.json);
  if (typeof args.url === "string") {
    const known = checker.at("url").foresee(checker.at("url").text(args.url));
    // Even where its path is not known yet, an address's host often is.
    const start = known ?? /^https?:\/\/[^/{}]+\//.exec(args.url)?.[0];
    if (start) checker.place.at("url").attempt(() => checker.hosts.check(parseAddress(start)));
  }
  return (scope) => ({
    url: url(scope),
    query: query(scope),
    method: args.method ?? (json ? "POST" : "GET"),
    body: json && JSON.stringify(json.render(scope)),
    headers: headers(scope),
  });
}

function checkValues(
  fields: Record<string, Field> | undefined,
  checker: Checker,
): (scope: Scope) => Record<string, Value> {
  const values = mapValues(fields ?? {}, (field, name) => checkValue(field, checker.at(name)));
  return (scope) => mapValues(values, (value) => value(scope));
}

function checkValue(field: Field, checker: Checker): (scope: Scope) => Value {
  if (typeof field === "object") {
    checker.needs.secrets.add(field.secret);
    return () => field;
  }
  const template = checker.text(asText(field));
  return (scope) => template.render(scope);
}

/** The request as it goes on the wire. */
export function withSecrets(request: Request, secrets: Secrets): Omit<Visit, "permit" | "signal"> {
  const reveal = (value: Value): string =>
    typeof value === "string" ? value : (value.prefix ?? "") + secrets.get(value.secret);
  const url = parseAddress(reveal(request.url));
  const pairs = Object.entries(request.query).map((pair) => [pair[0], reveal(pair[1])]);
  const added = pairs.map((pair) =>
    pair.map((part) => encodeURIComponent(Buffer.from(part).toString())).join("="),
  );
  url.search = [url.search.slice(1), ...added].filter(Boolean).join("&");

  const headers: Record<string, string> = request.body
    ? { "content-type": "application/json" }
    : {};
  const privateHeaders: Record<string, string> = {};
  for (const [name, value] of Object.entries(request.headers)) {
    const isPrivate = typeof value !== "string" || /^(authorization|cookie)$/i.test(name);
    (isPrivate ? privateHeaders : headers)[name.toLowerCase()] = reveal(value);
  }
  return { url: url.href, method: request.method, body: request.body, headers, privateHeaders };
}

/** For messages: with no query, and nothing of an address that is a secret. */
export function describeRequest({ url }: Request): string {
  if (typeof url !== "string") return `[${url.secret}]`;
  const parsed = URL.parse(url);
  return parsed ? parsed.origin + parsed.pathname : JSON.stringify(url);
}
