import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { CONTEXT_TOKENS, tinyModel } from "./tiny-model.ts";

const CACHE = process.env.CRONRIG_TEST_CACHE ?? "/var/cache/cronrig-test";
const PROGRAM = join(CACHE, "llama/bin/llama-server");
const START_MS = 60_000;

/** llama.cpp's server with the tiny model, on loopback. `url` ends in /v1 and serves both APIs. */
export async function startLlama() {
  if (!existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing. .ci/run installs it`);
  const folder = mkdtempSync(join(tmpdir(), "cronrig-llama-"));
  const model = join(folder, "tiny.gguf");
  writeFileSync(model, tinyModel());

  const port = await freePort();
  const flags = {
    "--model": model,
    "--host": "127.0.0.1",
    "--port": port,
    "--ctx-size": CONTEXT_TOKENS,
    "--parallel": 1,
    "--threads": 1,
    "--seed": 1,
    "--chat-template": "chatml",
  };
  const server = execa(PROGRAM, ["--offline", ...Object.entries(flags).flat().map(String)], {
    all: true,
    reject: false,
  });

  async function stop() {
    server.kill("SIGKILL");
    await server;
    rmSync(folder, { recursive: true, force: true });
  }

  const origin = `http://127.0.0.1:${port}`;
  const deadlineMs = Date.now() + START_MS;
  while (!(await isHealthy(origin))) {
    if (server.exitCode !== null || server.signalCode !== null || Date.now() > deadlineMs) {
      await stop();
      throw new Error(`llama-server did not start:\n${(await server).all}`);
    }
    await delay(50);
  }
  return { url: `${origin}/v1`, stop };
}

async function isHealthy(origin: string) {
  const signal = AbortSignal.timeout(5000);
  const response = await fetch(`${origin}/health`, { signal }).catch(() => undefined);
  return response?.ok ?? false;
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
