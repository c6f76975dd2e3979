import { randomUUID } from "node:crypto";
import type { ToolKind } from "@agentclientprotocol/sdk";
import { formatDuration } from "../../core/duration.ts";
import type { Progress } from "../../engine/parts.ts";
import { code, quote } from "../../report/markdown.ts";
import { contentOf, type Turn } from "./turn.ts";

/** An editor chooses a step's icon by this. */
const TOOL_KINDS: Record<string, ToolKind> = {
  read: "read",
  tail: "read",
  ask: "think",
  judge: "think",
  write: "edit",
  append: "edit",
  fetch: "fetch",
  exec: "execute",
};

/** Each step is a tool call, from its start to its end. */
export function streamProgress(turn: Turn): (event: Progress) => void {
  const calls = new Map<string, string>();
  const quoted = (text: string): string => quote(text).join("\n");
  return (event) => {
    switch (event.type) {
      case "attempt":
        if (event.number > 1) turn.say(`Attempt ${event.number} of ${code(event.run)}.`);
        return;
      case "step": {
        const toolCallId = randomUUID();
        calls.set(event.place, toolCallId);
        return turn.update({
          sessionUpdate: "tool_call",
          toolCallId,
          title: code(event.place),
          kind: TOOL_KINDS[event.kind] ?? "other",
          status: "in_progress",
        });
      }
      case "stepped": {
        const toolCallId = calls.get(event.place);
        if (toolCallId === undefined) return;
        calls.delete(event.place);
        return turn.update({
          sessionUpdate: "tool_call_update",
          toolCallId,
          status: event.ok ? "completed" : "failed",
          content: event.detail === "" ? [] : [contentOf(quoted(event.detail))],
        });
      }
      case "wait": {
        const plan = event.ms === undefined ? "Waiting" : `Retrying in ${formatDuration(event.ms)}`;
        return turn.say(`${plan}: ${quoted(event.reason)}`);
      }
      case "notice":
        return turn.say(quoted(event.message));
    }
  };
}
