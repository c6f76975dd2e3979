import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { proxyFor } from "../../src/http/proxy.ts";
import { faultOf } from "../models/support.ts";
import { listen, selfSigned, send, serve } from "./support.ts";

/** Only the test's own proxy is ever told this name. */
const TARGET = "https://model.test/v1";
const SECRET = { method: "POST", headers: { authorization: "Bearer hidden" }, body: "{}" };

async function tunnelProxy(onTunnel: (client: Socket) => void) {
  const requests: IncomingMessage[] = [];
  const server = createServer().on("connect", (request, client: Socket) => {
    requests.push(request);
    onTunnel(client);
  });
  return { address: `127.0.0.1:${await listen(server)}`, requests };
}

const tunnelTo = (port: number) => (client: Socket) => {
  client.write("HTTP/1.1 200 OK\r\n\r\n");
  const upstream = connect(port, "127.0.0.1").on("error", () => client.destroy());
  client.pipe(upstream).pipe(client);
};

describe("through a proxy", () => {
  test("HTTPS is tunnelled: the proxy sees its own login, and the server the key", async () => {
    const identity = selfSigned("model.test");
    const server = createTlsServer(identity, ({ headers }, response) =>
      response.end(JSON.stringify(headers)),
    );
    const proxy = await tunnelProxy(tunnelTo(await listen(server)));
    const folder = mkdtempSync(join(tmpdir(), "cronrig-proxy-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "ca.pem"), identity.cert);

    // Node reads NODE_EXTRA_CA_CERTS only as it starts.
    const program = `
      import { createHttp } from "${new URL("../../src/http/client.ts", import.meta.url)}";
      const request = ${JSON.stringify({ url: TARGET, ...SECRET })};
      const reply = await createHttp(process.env)({ ...request, signal: AbortSignal.timeout(30000) });
      process.stdout.write(reply.body);`;
    const env = {
      HTTPS_PROXY: `http://me:p%40ss@${proxy.address}`,
      NODE_EXTRA_CA_CERTS: join(folder, "ca.pem"),
    };
    const flags = ["--import", "tsx", "--input-type=module", "--eval", program];
    const { stdout } = await execa(process.execPath, flags, { env, extendEnv: false });

    expect(JSON.parse(stdout)).toMatchObject({ host: "model.test", ...SECRET.headers });
    expect(stdout).not.toContain("proxy-authorization");
    const login = { "proxy-authorization": `Basic ${btoa("me:p@ss")}` };
    expect(proxy.requests).toMatchObject([{ url: "model.test:443", headers: login }]);
    expect(proxy.requests[0]!.headers.authorization).toBeUndefined();
  });

  test("the server's certificate is still checked", async () => {
    const port = await listen(createTlsServer(selfSigned("model.test")));
    const proxy = await tunnelProxy(tunnelTo(port));
    const fault = await faultOf(send(TARGET, SECRET, { HTTPS_PROXY: proxy.address }));
    expect(fault.message).toMatch(/certificate was refused/);
  });

  test.each([
    [407, false],
    [403, false],
    [302, false],
    [503, true],
  ])("a tunnel refused with %i is not the server's reply", async (status, passing) => {
    const proxy = await tunnelProxy((client) => client.end(`HTTP/1.1 ${status} No\r\n\r\n`));
    const env = { HTTPS_PROXY: `http://me:hidden@${proxy.address}` };
    const fault = await faultOf(send(TARGET, SECRET, env));
    expect(fault).toMatchObject({ passing, inDoubt: false });
    expect(fault.message).toContain(`the proxy answered ${status}`);
    expect(fault.message).not.toContain("hidden");
  });

  test.each(["", "HTTP/1.1 200 OK\r\n\r\n"])(
    "a proxy that hangs up after %j leaves no doubt",
    async (words) => {
      const proxy = await tunnelProxy((client) => client.end(words));
      const fault = await faultOf(send(TARGET, SECRET, { HTTPS_PROXY: proxy.address }));
      expect(fault).toMatchObject({ passing: true, inDoubt: false });
    },
  );

  test("the deadline ends a tunnel that never opens", async () => {
    const deadline = new AbortController();
    let ended: Promise<unknown> | undefined;
    const proxy = await tunnelProxy((client) => {
      ended = once(client.resume(), "end");
      deadline.abort(new Error("time is up"));
    });
    const call = send(TARGET, { signal: deadline.signal }, { HTTPS_PROXY: proxy.address });
    await expect(call).rejects.toThrow("time is up");
    await ended;
  });

  test("plain HTTP goes to HTTP_PROXY", async () => {
    const HTTP_PROXY = await serve((request, response) => response.end(request.url));
    const reply = await send("http://model.test/v1?a", SECRET, { HTTP_PROXY });
    expect(String(reply.body)).toBe("http://model.test/v1?a");
  });
});

describe("the choice of proxy", () => {
  const choose = (url: string, env: object) =>
    proxyFor(new URL(url), { HTTPS_PROXY: "proxy.test:3128", ...env })?.href;

  test("goes by the scheme, and prefers the lower-case variable", () => {
    expect(choose(TARGET, {})).toBe("http://proxy.test:3128/");
    expect(choose(TARGET, { https_proxy: "https://other.test" })).toBe("https://other.test/");
    expect(choose("http://model.test", {})).toBeUndefined();
  });

  test.each([
    ["localhost", "", true],
    ["127.0.0.2", "", true],
    ["[::1]", "", true],
    ["127.0.0.1.test", "", false],
    ["model.test", "*", true],
    ["model.test", "a.test, MODEL.test", true],
    ["api.model.test", "model.test", true],
    ["api.model.test", ".model.test", true],
    ["api.model.test", "*.model.test", true],
    ["supermodel.test", "model.test,", false],
    ["model.test", "model.test:443", true],
    ["model.test:8443", "model.test:443", false],
    ["192.0.2.7", "192.0.2.0/24", true],
    ["192.0.2.7", "192.0.2.128/25", false],
    ["192.0.2.7", "192.0.2.0/99,/,x/8", false],
    ["[2001:db8::1]", "2001:db8::1", true],
    ["[2001:db8::1]", "192.0.2.0/24,2001:db8::/32", true],
  ])("%s with NO_PROXY=%j is reached directly: %s", (host, NO_PROXY, direct) => {
    expect(choose(`https://${host}`, { NO_PROXY }) === undefined).toBe(direct);
  });

  test("refuses another kind of proxy without showing its password", () => {
    expect(() => choose(TARGET, { HTTPS_PROXY: "socks5://me:hidden@proxy.test" })).toThrow(
      /^HTTPS_PROXY is not an HTTP proxy's address. Write it as http:\/\/HOST:PORT$/,
    );
  });
});
