// An ACP agent with no library, so that it can also break the protocol. Its prompt names its act.
import { writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const send = (message) => process.stdout.write(line(message));
const updating = (update) => ({ method: "session/update", params: { sessionId: "s", update } });
const saying = (text) =>
  updating({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

const awaited = new Map();
function request(method, params) {
  const id = `r${awaited.size}`;
  send({ id, method, params: { sessionId: "s", ...params } });
  return new Promise((resolve) => awaited.set(id, resolve));
}

async function ask(toolCall, kinds = ["allow_always", "allow_once", "reject_once"]) {
  const options = kinds.map((kind) => ({ kind, name: kind, optionId: `the ${kind}` }));
  const { result } = await request("session/request_permission", { toolCall, options });
  return result.outcome.optionId ?? result.outcome.outcome;
}

async function flood(text) {
  for (;;) await new Promise((resolve) => process.stdout.write(text, resolve));
}

const ACTS = {
  async ask() {
    send(updating({ sessionUpdate: "tool_call", toolCallId: "b", title: "Mend", kind: "edit" }));
    const answers = [
      await ask({ toolCallId: "a", kind: "edit", title: `Write ${process.env.KEY}` }),
      await ask({ toolCallId: "b" }),
      await ask({ toolCallId: "c", kind: "execute", title: "Build" }),
      await ask({ toolCallId: "d" }),
      await ask({ toolCallId: "e", kind: "edit" }, ["allow_always"]),
      (await request("fs/read_text_file", { path: "/work/out.json" })).error.code,
    ];
    writeFileSync("out.json", JSON.stringify(answers));
  },
  chatter() {
    process.stdout.write('Welcome!\n{"level":"info"}\n[1]\n{"jsonrpc":"2.0","id":99}\n');
    send(updating({ sessionUpdate: "a_newer_kind" }));
    for (const word of ["All ", "done"]) send(saying(word));
  },
  hang: () => new Promise(() => undefined),
  crash() {
    process.stderr.write("out of luck\n");
    process.exit(3);
  },
  refuse: () => ({ result: { stopReason: "refusal" } }),
  error: () => ({ error: { code: -32000, message: "Authentication required", data: "no key" } }),
  nothing: () => ({ result: null }),
  junk: () => flood("junk\n".repeat(1000)),
  line: () => flood("x".repeat(65536)),
  words: () => flood(line(saying("word ".repeat(200_000)))),
  requests() {
    process.stdin.pause();
    for (let id = 0; id < 20_000; id++) send({ id, method: "unheard/of" });
    return ACTS.hang();
  },
};

createInterface({ input: process.stdin }).on("line", async (text) => {
  const { id, method, params, ...reply } = JSON.parse(text);
  if (method === undefined) return awaited.get(id)?.(reply);
  if (method === "initialize") return send({ id, result: { protocolVersion: 1 } });
  if (method === "session/new") return send({ id, result: { sessionId: "s" } });
  writeFileSync("out.json", "[]");
  const ending = await ACTS[params.prompt[0].text.trim()]();
  send({ id, ...(ending ?? { result: { stopReason: "end_turn" } }) });
});
