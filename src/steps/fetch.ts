import { withDeadline } from "../core/deadline.ts";
import { formatDuration, parseDuration } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { parseExactly } from "../core/long-numbers.ts";
import { withoutAddress } from "../core/secrets.ts";
import { ANY, BOOLEAN, listOf, NULL, NUMBER, objectOf, TEXT } from "../core/shape.ts";
import { clip, formatBytes, oneLine, plural } from "../core/text.ts";
import { decodeBody } from "../feeds/decode.ts";
import { visit } from "../http/redirects.ts";
import { isPassingStatus, retryAfterMs } from "../http/status.ts";
import type { HostPolicy } from "../policy/hosts.ts";
import { DURATION } from "../rig/format.ts";
import type { Schema } from "../rig/schema.ts";
import type { StepContext } from "./context.ts";
import {
  checkRequest,
  describeRequest,
  type Request,
  REQUEST_KEYS,
  withSecrets,
} from "./fetch-request.ts";
import { defineKind } from "./kind.ts";
import { checkTyped } from "./typed-json.ts";

const TIMEOUT = "30s";

const FEED_ITEM = objectOf({ id: TEXT, title: TEXT, link: TEXT, summary: TEXT, published: TEXT });

export const fetch = defineKind(
  {
    title: "fetch",
    description:
      "Reads from one of the job's `hosts`. Gives `{ok, status, error, text, json, items}`. A " +
      "feed's items are `{id, title, link, summary, published}`. No commit holds it back.",
    type: "object",
    additionalProperties: false,
    required: ["url"],
    properties: {
      ...REQUEST_KEYS,
      as: {
        enum: ["text", "json", "feed"],
        description:
          "A feed is RSS, Atom or JSON Feed. Default: json with a `schema`, or else text.",
      },
      schema: { type: ["string", "object"], description: "What the JSON must meet." },
      optional: { type: "boolean", default: false, description: "A failure gives `ok: false`." },
      timeout: { ...DURATION, default: TIMEOUT, description: "For the whole reply." },
    },
  },
  (args, checker) => {
    const request = checkRequest(args, checker);
    const as = args.as ?? (args.schema === undefined ? "text" : "json");
    const schema = args.schema === undefined ? undefined : checker.at("schema").schema(args.schema);
    if (args.schema !== undefined && as !== "json") {
      checker.place.at("schema").complain(`a schema checks only JSON. Drop it, or set "as: json"`);
    }
    const timeoutMs = parseDuration(args.timeout ?? TIMEOUT);
    const reading: Reading = {
      as,
      schema,
      timeoutMs,
      hosts: checker.hosts,
      optional: args.optional,
    };
    return {
      shape: objectOf({
        ok: BOOLEAN,
        status: NUMBER,
        error: TEXT,
        text: as === "feed" ? NULL : TEXT,
        json: as === "json" ? (schema?.shape ?? ANY) : NULL,
        items: as === "feed" ? listOf(FEED_ITEM) : NULL,
      }),
      async run(scope, context) {
        const asked = request(scope);
        const inputs = [asked, as, schema?.json, args.optional];
        const { status, error, text, items } = await context.once(inputs, () =>
          read(asked, reading, context),
        );
        const size = items ? plural(items.length, "item") : formatBytes(text?.length ?? 0);
        context.note(error ?? `${describeRequest(asked)}: ${size}`);
        const json = as === "json" && text !== null ? parseExactly(text) : null;
        return { ok: error === null, status, error, text, json, items };
      },
    };
  },
);

interface Reading {
  as: "text" | "json" | "feed";
  schema: Schema | undefined;
  timeoutMs: number;
  hosts: HostPolicy;
  optional: boolean | undefined;
}

/** What the journal keeps: the JSON only as its text, and of a feed only the items. */
type Fetched = {
  status: number | null;
  error: string | null;
  text: string | null;
  items: Json[] | null;
};

async function read(request: Request, reading: Reading, context: StepContext): Promise<Fetched> {
  const { http, secrets, clock } = context.outside;
  const { hosts, timeoutMs } = reading;
  const fetched: Fetched = { status: null, error: null, text: null, items: null };
  const late = (): Fault =>
    new Fault(`no whole reply in ${formatDuration(timeoutMs)}`, { passing: true });
  try {
    const wire = withSecrets(request, secrets);
    const reply = await withDeadline(context.signal, timeoutMs, late, (signal) =>
      visit(http, { ...wire, signal, permit: (url) => hosts.check(url) }),
    );
    const { status, headers } = reply;
    fetched.status = status;
    const text = secrets.mask(decodeBody(reply.body, headers["content-type"]));
    if (status >= 300) {
      const said = typeof request.url === "string" ? text : withoutAddress(text, new URL(wire.url));
      const words = said.trimStart().startsWith("<") ? "" : clip(oneLine(said), 200);
      throw new Fault(`the server answered ${status}${words && `: ${words}`}`, {
        passing: isPassingStatus(status),
        retryAfterMs: retryAfterMs(headers, clock.now()),
      });
    }
    if (reading.as === "json") checkTyped(text, reading.schema, "the reply", "Check the address");
    if (reading.as !== "feed") return { ...fetched, text };
    const { parseFeed } = await import("../feeds/parse.ts");
    // A relative link must not bring the rest of a private address with it.
    const base = typeof request.url === "string" ? reply.url.pathname : "/";
    return { ...fetched, items: parseFeed(text, reply.url.origin + base) };
  } catch (error) {
    if (!(error instanceof Fault) || context.signal.aborted) throw error;
    const message = secrets.maskError(`${describeRequest(request)}: ${error.message}`);
    if (reading.optional) return { ...fetched, error: message };
    throw new Fault(message, error);
  }
}
