/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into what was sent */
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** Parsed if it is JSON. */
  body: any;
  /** The text of the last user turn. */
  prompt: string;
}

/** Any function of the response will do, for faults that the builders below do not cover. */
export type ScriptedReply = (response: ServerResponse, request: ModelRequest) => void;

export type Script = (
  request: ModelRequest,
  index: number,
) => ScriptedReply | Promise<ScriptedReply>;

/** A loopback server for both APIs that does as the script says, until the test ends. */
export async function modelServer(script: Script) {
  const requests: ModelRequest[] = [];
  const scriptErrors: unknown[] = [];

  const server = createServer(async (incoming, response) => {
    const text = await readText(incoming).catch(() => undefined);
    if (text === undefined) return;
    const body = incoming.headers["content-type"]?.includes("json") ? JSON.parse(text) : text;
    const prompt = body.messages?.findLast((turn: any) => turn.role === "user")?.content ?? "";
    const request = { path: incoming.url!, headers: incoming.headers, body, prompt };
    try {
      (await script(request, requests.push(request) - 1))(response, request);
    } catch (error) {
      scriptErrors.push(error);
      httpError(400, { error: { message: `the script threw: ${error}` } })(response, request);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  onTestFinished(async () => {
    await close();
    if (scriptErrors.length > 0) throw scriptErrors[0];
  });

  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}/v1`, requests, close };
}

interface Ending {
  /** OpenAI's word, which is translated for Anthropic, or any word of Anthropic's own. */
  finish?: string;
  /** Null leaves the counts out. */
  usage?: { input: number; output: number } | null;
}

const STOP_REASONS: Record<string, string> = {
  stop: "end_turn",
  length: "max_tokens",
  content_filter: "refusal",
  tool_calls: "tool_use",
};

export function answer(value: unknown, ending?: Ending): ScriptedReply {
  return says(JSON.stringify(value), ending);
}

export function says(text: string, ending: Ending = {}): ScriptedReply {
  const { finish = "stop", usage = { input: 10, output: 5 } } = ending;
  const anthropic = {
    type: "message",
    role: "assistant",
    content: [{ type: "text", text }],
    stop_reason: STOP_REASONS[finish] ?? finish,
    usage: usage && { input_tokens: usage.input, output_tokens: usage.output },
  };
  const openai = {
    object: "chat.completion",
    choices: [{ index: 0, message: { role: "assistant", content: text }, finish_reason: finish }],
    usage: usage && { prompt_tokens: usage.input, completion_tokens: usage.output },
  };
  return (response, request) =>
    httpError(200, request.path.endsWith("/messages") ? anthropic : openai)(response, request);
}

/** A string is sent as it is, anything else as JSON. The status may be 200. */
export function httpError(
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): ScriptedReply {
  return (response) => {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
}
