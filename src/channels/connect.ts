import type { Channel, ChannelSettings } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import { SECOND_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Http, HttpReply } from "../core/http.ts";
import { type Secrets, withoutAddress } from "../core/secrets.ts";
import { clip, oneLine } from "../core/text.ts";
import { parseAddress } from "../http/redirects.ts";
import { isPassingStatus, retryAfterMs } from "../http/status.ts";
import { discord } from "./discord.ts";
import { ntfy } from "./ntfy.ts";
import { slack } from "./slack.ts";
import { split } from "./split.ts";
import { webhook } from "./webhook.ts";

const SERVICES = { webhook, slack, discord, ntfy };

export interface Connections {
  http: Http;
  secrets: Secrets;
  clock: Clock;
}

export async function connectChannel(
  settings: ChannelSettings,
  { http, secrets, clock }: Connections,
): Promise<Channel> {
  const address =
    typeof settings.url === "string" ? settings.url : secrets.get(settings.url.secret);
  const token = settings.token && secrets.get(settings.token.secret);
  if (settings.type === "nats")
    return (await import("./nats.ts")).nats(address, token, settings.subject);
  const service = SERVICES[settings.type];
  const base = parseAddress(address);
  return {
    split: (text) => split(text, service),
    async send(message, signal) {
      const { body, query = {}, headers } = service.request(message);
      const url = new URL(base);
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      const isText = typeof body === "string";
      const reply = await http({
        url: url.href,
        method: "POST",
        headers: {
          "content-type": isText ? "text/plain; charset=utf-8" : "application/json",
          ...(token && { authorization: `Bearer ${token}` }),
          ...headers,
        },
        body: isText ? body : JSON.stringify(body),
        signal,
      });
      if (reply.status >= 300) throw refusal(reply, base, secrets, clock);
    },
  };
}

function refusal(
  { status, headers, body }: HttpReply,
  url: URL,
  secrets: Secrets,
  clock: Clock,
): Fault {
  const text = body.toString();
  // Whoever knows a webhook's path can post to it.
  const hidden = withoutAddress(secrets.maskError(text), url);
  const words = status < 400 ? "a redirect, which is not followed" : clip(oneLine(hidden), 200);
  const seconds = /"retry_after": *([\d.]+)/.exec(text)?.[1];
  return new Fault(`${url.host} answered ${status}${words && `: ${words}`}`, {
    passing: isPassingStatus(status),
    retryAfterMs: seconds
      ? Math.ceil(Number(seconds) * SECOND_MS)
      : retryAfterMs(headers, clock.now()),
  });
}
