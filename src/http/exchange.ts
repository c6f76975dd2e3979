import type { ClientRequest, IncomingMessage } from "node:http";
import { codeOf, Fault } from "../core/errors.ts";
import type { HttpReply } from "../core/http.ts";
import { mapValues } from "../core/shape.ts";
import { oneLine } from "../core/text.ts";
import { tooLarge } from "./body.ts";
import { isPassingStatus } from "./status.ts";

interface Terms {
  /** How messages name the other side. */
  host: string;
  body: string | undefined;
  signal: AbortSignal;
  maxBytes: number;
}

/** Sends an opened request and collects the reply, still compressed. */
export function exchange(outgoing: ClientRequest, terms: Terms): Promise<HttpReply> {
  const { host, signal, maxBytes } = terms;
  return new Promise((resolve, reject) => {
    let sent = false;

    const abort = (): void => fail(signal.reason as Error);
    const broken = (error: Error): void => fail(networkFault(error, host, sent));
    function fail(error: Error): void {
      signal.removeEventListener("abort", abort);
      reject(error);
      outgoing.destroy();
    }

    function collect(incoming: IncomingMessage): void {
      sent = true;
      const chunks: Buffer[] = [];
      let sizeBytes = 0;
      incoming.on("error", broken);
      incoming.on("data", (chunk: Buffer) => {
        sizeBytes += chunk.length;
        if (sizeBytes > maxBytes) fail(tooLarge(host, maxBytes));
        else chunks.push(chunk);
      });
      incoming.on("end", () => {
        signal.removeEventListener("abort", abort);
        const headers = mapValues(incoming.headers, (value) => [value].flat().join(", "));
        resolve({ status: incoming.statusCode ?? 0, headers, body: Buffer.concat(chunks) });
      });
    }

    signal.addEventListener("abort", abort);
    outgoing.on("error", broken);
    outgoing.on("finish", () => (sent = true));
    outgoing.on("response", collect);
    // Left alone, a refused tunnel would pass for the host's own reply.
    outgoing.on("proxyConnect", ({ statusCode = 200 }: { statusCode?: number }) => {
      if (statusCode === 200) return;
      const message = `${host}: the proxy answered ${statusCode}. Check HTTPS_PROXY and NO_PROXY`;
      reject(new Fault(message, { passing: isPassingStatus(statusCode) }));
    });
    outgoing.end(terms.body);
  });
}

const NETWORK_WORDS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused. Check the address, and that the server is running",
  ECONNRESET: "the connection closed before the reply was complete",
  EPIPE: "the connection closed before the request was complete",
  ENOTFOUND: "the name was not found. Check its spelling",
  EAI_AGAIN: "the name could not be looked up",
  ETIMEDOUT: "the connection timed out",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "the network is unreachable",
};

const CERTIFICATE_CODES = /CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$/;

function networkFault(error: Error, host: string, sent: boolean): Fault {
  const code = codeOf(error) ?? "";
  const words = oneLine(error.message) || code;
  if (CERTIFICATE_CODES.test(code)) {
    const advice = "If a private authority signed it, name that in NODE_EXTRA_CA_CERTS";
    return new Fault(`${host}: its certificate was refused (${words}). ${advice}`);
  }
  if (/wrong.version.number|packet.length.too.long/i.test(words)) {
    return new Fault(`${host}: it does not speak TLS. Check the port, or use http://`);
  }
  const known = NETWORK_WORDS[code];
  const message = `${host}: ${known ? `${known} (${code})` : words}`;
  return new Fault(message, { passing: true, inDoubt: sent });
}
