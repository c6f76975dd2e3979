// Run in a new network namespace: serves a scripted model on loopback, and runs cronrig beside it.
// Arguments: the port, the model's tool calls as JSON, and then the command.
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { json } from "node:stream/consumers";
import { execa } from "execa";

const [port, script, program, ...args] = process.argv.slice(2);
const calls = JSON.parse(script) as { name: string; input: object }[];

await execa("ip", ["link", "set", "lo", "up"]);
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("there is a way out");

const server = createServer(async (request, response) => {
  const { tools, messages } = (await json(request)) as { tools?: []; messages: { role: string }[] };
  const done = messages.filter(({ role }) => role === "tool").length;
  const call = tools?.length ? calls[done] : undefined;
  const use = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = use
    ? { tool_calls: [{ index: 0, id: `call_${done}`, type: "function", function: use }] }
    : { content: "All done." };
  const choice = { index: 0, delta, finish_reason: use ? "tool_calls" : "stop" };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ id: "1", choices: [choice] })}\n\ndata: [DONE]\n\n`);
});
await once(server.listen(Number(port), "127.0.0.1"), "listening");
await execa(program, args, { stdio: "inherit", reject: false });
server.closeAllConnections();
server.close();
