import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { onTestFinished } from "vitest";
import type { HttpRequest } from "../../src/core/http.ts";
import { createHttp } from "../../src/http/client.ts";

/** Puts a server on loopback until the test ends, and gives its port. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

export async function serve(listener: RequestListener) {
  return `http://127.0.0.1:${await listen(createServer(listener))}`;
}

export function send(url: string, request: Partial<HttpRequest> = {}, env = {}) {
  return createHttp(env)({ url, signal: AbortSignal.timeout(30_000), ...request });
}

/** A self-signed certificate. Node can read X.509 but not write it, so the DER is spelled out. */
export function selfSigned(host: string) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const hex = (digits: string) => Buffer.from(digits, "hex");
  const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
  const ecdsaWithSha256 = sequence(der(0x06, hex("2a8648ce3d040302")));
  const commonName = sequence(der(0x06, hex("550403")), der(0x0c, Buffer.from(host)));
  const name = sequence(der(0x31, commonName));
  const [from, until] = ["20000101000000Z", "99991231235959Z"];
  const validity = sequence(der(0x18, Buffer.from(from)), der(0x18, Buffer.from(until)));
  const serial = der(0x02, hex("01"));
  const key = publicKey.export({ type: "spki", format: "der" });
  const claims = sequence(serial, ecdsaWithSha256, name, validity, name, key);
  const signature = der(0x03, hex("00"), sign("sha256", claims, privateKey));
  return {
    cert: new X509Certificate(sequence(claims, ecdsaWithSha256, signature)).toString(),
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
}

function der(tag: number, ...parts: Buffer[]) {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}
