import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { Assignment } from "../core/agent.ts";
import { Fault, messageOf } from "../core/errors.ts";
import { INSIDE, type Task } from "../core/sandbox.ts";

type Brief = NonNullable<Assignment["acp"]>;

/** Gives an agent one prompt, and answers what it asks until its turn ends. */
export function converse(brief: Brief, say: (text: string) => void): NonNullable<Task["talk"]> {
  return async (stdin, stdout) => {
    const stream = ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    const { stopReason } = await client({ name: "cronrig" })
      .onRequest(methods.client.session.requestPermission, ({ params }) => rule(params, brief, say))
      .onNotification(methods.client.session.update, ({ params: { update } }) => {
        if (update.sessionUpdate === "tool_call") say(`\n[tool: ${update.title}]\n`);
        if (update.sessionUpdate !== "agent_message_chunk") return;
        if (update.content.type === "text") say(update.content.text);
      })
      .connectWith(stream, async (agent) => {
        await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
        const { sessionId } = await agent.request(methods.agent.session.new, {
          cwd: INSIDE.work,
          mcpServers: [],
        });
        return agent.request(methods.agent.session.prompt, {
          sessionId,
          prompt: [{ type: "text", text: brief.prompt }],
        });
      })
      .catch((error: unknown) => {
        throw new Fault(`the agent broke off the conversation: ${messageOf(error)}`);
      });
    if (stopReason !== "end_turn") throw new Fault(`the agent stopped early: ${stopReason}`);
  };
}

/** Asking is the agent's own courtesy. The sandbox is the boundary, and this only a say within it. */
function rule(
  { toolCall, options }: RequestPermissionRequest,
  { allow }: Brief,
  say: (text: string) => void,
): RequestPermissionResponse {
  const wanted = allow.includes(toolCall.kind ?? "other") ? "allow_once" : "reject_once";
  const option = options.find(({ kind }) => kind === wanted);
  say(
    `\n[${option?.kind === "allow_once" ? "allowed" : "refused"}: ${toolCall.title ?? toolCall.toolCallId}]\n`,
  );
  return {
    outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
  };
}
