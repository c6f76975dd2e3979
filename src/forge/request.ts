import type { Clock } from "../core/clock.ts";
import { withDeadline } from "../core/deadline.ts";
import { MINUTE_MS, SECOND_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Http, HttpReply } from "../core/http.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, oneLine } from "../core/text.ts";
import { visit } from "../http/redirects.ts";
import { isPassingStatus, retryAfterMs } from "../http/status.ts";
import type { Repo } from "../rig/repos.ts";

const TIMEOUT_MS = 30 * SECOND_MS;
/** A page of a hundred issues, each as long as it may be. */
const LARGEST_REPLY_BYTES = 32 * 1024 * 1024;

export interface Connection {
  http: Http;
  secrets: Secrets;
  clock: Clock;
  signal: AbortSignal;
}

export interface Answer<Body> {
  /** Undefined for a 404 that the caller allowed. */
  body: Body | undefined;
  /** The query of the next page. */
  next: string | undefined;
}

/** One call to a repository's API. A failure is the forge's or the rig's, and never an issue's. */
export async function request<Body>(
  repo: Repo,
  connection: Connection,
  path: string,
  { json, mayBeAbsent }: { json?: object; mayBeAbsent?: boolean } = {},
): Promise<Answer<Body>> {
  const { http, secrets, clock } = connection;
  const url = `${apiOf(repo)}/repos/${repo.name}${path}`;
  const late = (): Fault => new Fault(`${new URL(url).host} did not answer`, { passing: true });
  try {
    const reply = await withDeadline(connection.signal, TIMEOUT_MS, late, (signal) =>
      visit(http, {
        url,
        method: json ? "POST" : "GET",
        body: json && asciiJson(json),
        headers: {
          accept: repo.type === "github" ? "application/vnd.github+json" : "application/json",
          ...(json && { "content-type": "application/json" }),
        },
        privateHeaders: { authorization: `Bearer ${secrets.get(repo.token)}` },
        maxBytes: LARGEST_REPLY_BYTES,
        signal,
        permit({ origin }) {
          if (origin !== new URL(url).origin)
            throw new Fault(`${repo.name} has moved to ${origin}. Mend its url`);
        },
      }),
    );
    if (reply.status === 404 && mayBeAbsent) return { body: undefined, next: undefined };
    if (reply.status >= 300) throw refusal(repo, reply, clock.now());
    // A redirect can turn a write into a read, which succeeds and makes nothing.
    if (json && reply.status !== 201)
      throw new Fault(`${repo.name} answered a write with ${reply.status}. Check the repo's name`);
    // A forge behind a proxy may not know its own address, so only the query is taken from it.
    const next = /<[^>?]*(\?[^>]*)>; *rel="next"/.exec(reply.headers.link ?? "")?.[1];
    return { body: parse<Body>(repo, reply), next };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Fault(secrets.maskError(error.message), {
      passing: error.passing,
      retryAfterMs: error.retryAfterMs,
      general: true,
    });
  }
}

/** Gitea 1.25 garbles a character whose bytes fall across the end of its read buffer. */
export function asciiJson(value: object): string {
  return JSON.stringify(value).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function apiOf({ type, url }: Repo): string {
  if (type === "gitea") return `${url}/api/v1`;
  return url === "https://github.com" ? "https://api.github.com" : `${url}/api/v3`;
}

function parse<Body>(repo: Repo, { body }: HttpReply): Body {
  try {
    return JSON.parse(body.toString()) as Body;
  } catch {
    throw new Fault(`${repo.url} answered with no JSON. Check the repo's type and url`, {
      passing: true,
    });
  }
}

function refusal(repo: Repo, { status, headers, body }: HttpReply, nowMs: number): Fault {
  const text = body.toString();
  const words = [...text.matchAll(/"message": *"((?:[^"\\]|\\.)*)"/g)]
    .map(([, message]) => message)
    .join("; ");
  const spent = headers["x-ratelimit-remaining"] === "0";
  const limited =
    status === 429 ||
    (status === 403 && (spent || "retry-after" in headers || /rate limit/i.test(words)));
  const resetMs = spent ? Number(headers["x-ratelimit-reset"]) * SECOND_MS - nowMs : NaN;
  const waitMs =
    retryAfterMs(headers, nowMs) ?? (limited ? (resetMs >= 0 ? resetMs : MINUTE_MS) : undefined);
  const advice =
    !limited && [401, 403, 404].includes(status)
      ? `. Check the repo's name, and what ${repo.token} may do`
      : "";
  return new Fault(
    `${repo.name}: the forge answered ${status}${words && `: ${clip(oneLine(words), 300)}`}${advice}`,
    {
      passing: limited || isPassingStatus(status),
      retryAfterMs: waitMs,
    },
  );
}
