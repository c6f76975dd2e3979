import { once } from "node:events";
import { createServer, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Trap {
  /** Matched against `METHOD /path?query`. */
  on: RegExp;
  /** Whether the server gets the request, and does its work, all the same. */
  served?: boolean;
  /** Default: once. */
  times?: number;
  /** Answers in the server's place. Default: the connection is cut. */
  act?: (response: ServerResponse) => unknown;
}

/** A loopback proxy in front of a loopback server, which can lose requests and replies. */
export async function startProxy(target: string) {
  const traps: Trap[] = [];
  const seen: { line: string; replyBytes: number }[] = [];

  const server = createServer(async (incoming, response) => {
    const { method, headers, url } = incoming;
    const entry = { line: `${method} ${url}`, replyBytes: 0 };
    seen.push(entry);
    const trap = traps.find(({ on, times = 1 }) => times > 0 && on.test(entry.line));
    if (trap) trap.times = (trap.times ?? 1) - 1;
    try {
      const sent = await buffer(incoming);
      if (!trap || trap.served) {
        const outgoing = request(target + url, { method, headers, agent: false }).end(sent);
        const [reply] = await once(outgoing, "response");
        const body = await buffer(reply);
        entry.replyBytes = body.length;
        if (!trap) return void response.writeHead(reply.statusCode, reply.headers).end(body);
      }
      await trap.act?.(response);
    } finally {
      if (!response.writableEnded) response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, traps, seen };
}

export function answering(status: number, body: object = {}, headers = {}) {
  return (response: ServerResponse) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify(body));
}
