import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { createHttp } from "../../src/http/client.ts";
import { faultOf } from "../models/support.ts";
import { listen, selfSigned, send, serve } from "./support.ts";

const encoded = (encoding: string, body: Buffer) =>
  serve((_, response) => response.writeHead(200, { "content-encoding": encoding }).end(body));

describe("an exchange", () => {
  test.each(["POST", "DELETE"])("carries a %s's headers and body both ways", async (method) => {
    const url = await serve(async (request, response) => {
      const { "user-agent": agent, "x-mine": mine } = request.headers;
      const body = await text(request);
      response.writeHead(418, { "X-Theirs": ["a", "b"] });
      response.end(JSON.stringify([request.method, request.url, agent, mine, body]));
    });
    const reply = await send(`${url}/a?b`, { method, headers: { "X-Mine": "1" }, body: "größe" });
    expect(reply).toMatchObject({ status: 418, headers: { "x-theirs": "a, b" } });
    const agent = expect.stringMatching(/^cronrig\/\d/);
    expect(JSON.parse(String(reply.body))).toEqual([method, "/a?b", agent, "1", "größe"]);
  });

  test.each([301, 302, 303, 307, 308])("does not follow a %i", async (status) => {
    const paths: unknown[] = [];
    const url = await serve((request, response) => {
      paths.push(request.url);
      response.writeHead(status, { location: "/elsewhere" }).end();
    });
    expect(await send(url)).toMatchObject({ status, headers: { location: "/elsewhere" } });
    expect(paths).toEqual(["/"]);
  });

  test("keeps a connection, and opens another if the server closed it meanwhile", async () => {
    const server = createServer((request, response) =>
      response.end(`${request.socket.remotePort}`),
    );
    const url = `http://127.0.0.1:${await listen(server)}`;
    const http = createHttp({});
    const port = async () => String((await http({ url, signal: AbortSignal.timeout(9000) })).body);
    const first = await port();
    expect(await port()).toBe(first);
    server.closeAllConnections();
    expect(await port()).not.toBe(first);
  });

  test("waits for a server that is silent for longer than an idle socket is kept", async () => {
    const url = await serve((_, response) => setTimeout(() => response.end("late"), 2200));
    expect(String((await send(url)).body)).toBe("late");
  });
});

describe("the size cap", () => {
  test("lets the limit through, and not a byte more", async () => {
    const url = await serve((_, response) => response.end("x".repeat(1024)));
    expect((await send(url, { maxBytes: 1024 })).body).toHaveLength(1024);
    const fault = await faultOf(send(url, { maxBytes: 1023 }));
    expect(fault).toMatchObject({ passing: false, inDoubt: true });
  });

  test("hangs up on an endless body", async () => {
    let closed: Promise<unknown> | undefined;
    const url = await serve((_, response) => {
      closed = once(response, "close");
      new Readable({
        read() {
          this.push(Buffer.alloc(65_536));
        },
      }).pipe(response);
    });
    expect((await faultOf(send(url))).message).toMatch(/larger than the limit of 8 MiB/);
    await closed;
  });

  describe.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("%s", (encoding, compress) => {
    test("is expanded", async () => {
      const url = await encoded(encoding, compress("hello"));
      expect(String((await send(url)).body)).toBe("hello");
    });

    test("counts at its expanded size", async () => {
      const bomb = compress(Buffer.alloc(1_000_000));
      expect(bomb.length).toBeLessThan(2048);
      const fault = await faultOf(send(await encoded(encoding, bomb), { maxBytes: 2048 }));
      expect(fault.message).toMatch(/larger than the limit of 2 KiB/);
    });

    test("is a passing fault if it is cut short", async () => {
      const url = await encoded(encoding, compress("hello, hello, world").subarray(0, -6));
      expect(await faultOf(send(url))).toMatchObject({ passing: true, inDoubt: true });
    });
  });
});

describe("the deadline", () => {
  const reason = new Error("time is up");

  test.each(["silent", "dripping"])("ends a %s reply, and hangs up", async (kind) => {
    const deadline = new AbortController();
    let closed: Promise<unknown> | undefined;
    const url = await serve((_, response) => {
      const drip = setInterval(() => kind === "dripping" && response.write(" "), 5);
      closed = once(response, "close").then(() => clearInterval(drip));
      setTimeout(() => deadline.abort(reason), 60);
    });
    await expect(send(url, { signal: deadline.signal })).rejects.toBe(reason);
    await closed;
  });

  test("sends nothing once it has passed", async () => {
    let requests = 0;
    const url = await serve((_, response) => response.end(String(++requests)));
    await expect(send(url, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    expect(String((await send(url)).body)).toBe("1");
  });
});

describe("a fault", () => {
  const POST = { method: "POST", body: "{}" };

  test("before the request went out is passing and not in doubt", async () => {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as AddressInfo;
    await once(server.close(), "close");
    const fault = await faultOf(send(`http://127.0.0.1:${port}/hidden`, POST));
    expect(fault).toMatchObject({ passing: true, inDoubt: false });
    expect(fault.message).toContain(`127.0.0.1:${port}: the connection was refused`);
    expect(fault.message).not.toContain("hidden");
  });

  test.each(["before the headers", "within the body"])("%s is in doubt", async (when) => {
    const url = await serve(async (request, response) => {
      await text(request);
      if (when === "before the headers") response.destroy();
      else response.write("half", () => response.destroy());
    });
    expect(await faultOf(send(url, POST))).toMatchObject({ passing: true, inDoubt: true });
  });

  test("of an untrusted certificate lasts", async () => {
    const port = await listen(createTlsServer(selfSigned("model.test")));
    const fault = await faultOf(send(`https://127.0.0.1:${port}`, POST));
    expect(fault).toMatchObject({ passing: false, inDoubt: false });
    expect(fault.message).toContain("NODE_EXTRA_CA_CERTS");
  });

  test("of https:// to a plain server lasts", async () => {
    const url = await serve(() => {});
    const fault = await faultOf(send(url.replace("http", "https")));
    expect(fault).toMatchObject({ passing: false, message: expect.stringContaining("http://") });
  });

  test("of a bad header names it, but not its value", async () => {
    const headers = { authorization: "hidden\nvalue" };
    const fault = await faultOf(send(await serve(() => {}), { headers }));
    expect(fault.message).toContain('"authorization"');
    expect(fault.message).not.toContain("hidden");
  });

  test.each(["hidden", "file:///hidden"])("of the address %j does not quote it", async (url) => {
    expect((await faultOf(send(url))).message).not.toContain("hidden");
  });
});
