// A waiting run, as a permission request.
import { randomUUID } from "node:crypto";
import type { PermissionOption, ToolCallContent } from "@agentclientprotocol/sdk";
import { withDeadline } from "../../core/deadline.ts";
import { Fault } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Proposal } from "../../core/run.ts";
import { inert } from "../../core/text.ts";
import type { Parts } from "../../engine/parts.ts";
import { code } from "../../report/markdown.ts";
import { diffsOf } from "../../report/proposal.ts";
import type { Waiting } from "../../store/waiting.ts";
import { messageText } from "../proposal-text.ts";
import { contentOf, type Turn, verbatim } from "./turn.ts";

/** There is no "always": an approval is of one change. */
const OPTIONS = [
  { optionId: "approve", name: "Approve", kind: "allow_once" },
  { optionId: "deny", name: "Deny", kind: "reject_once" },
] as const satisfies PermissionOption[];

/** Undefined unless the person chose one of the options before the run expired. */
export async function askPermission(
  parts: Parts,
  turn: Turn,
  waiting: Waiting,
): Promise<"approve" | "deny" | undefined> {
  const content = [
    contentOf(verbatim(waiting.question)),
    ...waiting.changes.flatMap((change) => changeContent(parts, change)),
    ...waiting.messages.map((message) => contentOf(verbatim(messageText(message)))),
  ];
  // Nobody is asked to approve a part for the whole.
  if (Buffer.byteLength(JSON.stringify(content)) > LIMITS.replyBytes) {
    turn.say(`The change is too large to show here. See ${code(`cronrig show ${waiting.id}`)}.`);
    return undefined;
  }

  const toolCallId = randomUUID();
  const title = `Commit ${code(waiting.id)}`;
  const toolCall = { toolCallId, title, kind: "edit", status: "pending", content } as const;
  turn.update({ sessionUpdate: "tool_call", ...toolCall });
  const answer = await withDeadline(
    turn.signal,
    Date.parse(waiting.expires) - parts.clock.now(),
    () => new Fault("nobody answered in time"),
    (signal) => turn.ask({ toolCall, options: [...OPTIONS] }, signal),
  );
  const chosen = answer.outcome === "selected" && !turn.signal.aborted && answer.optionId;
  const ruling = OPTIONS.find(({ optionId }) => optionId === chosen)?.optionId;
  const status = ruling === "approve" ? "completed" : "failed";
  turn.update({ sessionUpdate: "tool_call_update", toolCallId, status });
  return ruling;
}

/** The editor's own view has no form for an append or a deletion, and hides control characters. */
function changeContent({ root }: Parts, change: Proposal["changes"][number]): ToolCallContent[] {
  const { path, append, before, after } = change;
  const isPlain = [path, before ?? "", after ?? ""].every((text) => inert(text) === text);
  if (isPlain && !append && after !== null) {
    return [{ type: "diff", path: root.path(`state/${path}`), oldText: before, newText: after }];
  }
  const diffs = diffsOf({ changes: [change], messages: [] });
  return diffs.map(({ diff }) => contentOf(verbatim(diff, "diff")));
}
