import type { Agent, ClientRequest, RequestOptions } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import manifest from "../../package.json" with { type: "json" };
import { codeOf, Fault } from "../core/errors.ts";
import type { Http, HttpRequest } from "../core/http.ts";
import { LIMITS } from "../core/limits.ts";
import { decompress } from "./body.ts";
import { exchange } from "./exchange.ts";
import { proxyAgent, proxyFor } from "./proxy.ts";
import { parseAddress } from "./redirects.ts";

/** Servers keep an idle socket for five seconds or more. Letting go first avoids a race. */
const IDLE_MS = 2000;

const DEFAULT_HEADERS = {
  "user-agent": `cronrig/${manifest.version}`,
  "accept-encoding": "gzip, br",
};

interface Transport {
  request: (url: URL, options: RequestOptions) => ClientRequest;
  agent: Agent;
}

export function createHttp(env: NodeJS.ProcessEnv): Http {
  const transports: Record<string, Promise<Transport>> = {};

  return async (request) => {
    const { signal, maxBytes = LIMITS.replyBytes } = request;
    const url = parseAddress(request.url);
    const proxy = proxyFor(url, env);
    const transport = await (transports[url.protocol] ??= loadTransport(url.protocol));
    const agent = proxy ? await proxyAgent(proxy, url, signal) : transport.agent;
    await noticeClosedSockets(agent);
    signal.throwIfAborted();

    const host = proxy ? `${url.host} (through the proxy ${proxy.host})` : url.host;
    const outgoing = open(transport, url, agent, request);
    const reply = await exchange(outgoing, { host, body: request.body, signal, maxBytes });
    return decompress(reply, host, maxBytes);
  };
}

async function loadTransport(protocol: string): Promise<Transport> {
  const { request, Agent } =
    protocol === "https:" ? await import("node:https") : await import("node:http");
  return { request, agent: new Agent({ keepAlive: true, timeout: IDLE_MS }) };
}

/**
 * A server may have closed a pooled socket while this process was busy. Sending again after a
 * failure could pay twice, so the close is read first: two turns of the loop hold a whole poll.
 */
async function noticeClosedSockets(agent: Agent): Promise<void> {
  if (Object.keys(agent.freeSockets).length === 0) return;
  await nextTurn();
  await nextTurn();
  for (const socket of Object.values(agent.freeSockets).flat()) {
    if (socket?.readableEnded) socket.destroy();
  }
}

function open(transport: Transport, url: URL, agent: Agent, request: HttpRequest): ClientRequest {
  // Node folds the case of header names, and the last one wins.
  const headers = { ...DEFAULT_HEADERS, ...request.headers };
  if (request.body !== undefined) {
    // Node would send the body of a GET or DELETE without saying how long it is.
    Object.assign(headers, { "content-length": Buffer.byteLength(request.body) });
  }
  try {
    return transport.request(url, { method: request.method, headers, agent });
  } catch (error) {
    // Node's own words may quote a secret.
    const name = /\["(.+)"\]$/.exec((error as Error).message)?.[1];
    const problem =
      codeOf(error) === "ERR_INVALID_CHAR"
        ? `the value of the header "${name}" holds a line break or another character that ` +
          "HTTP forbids. If it is a secret, set it again"
        : "the method, a header's name or the login in the address is not valid. Correct it";
    throw new Fault(`nothing was sent to ${url.host}: ${problem}`);
  }
}
