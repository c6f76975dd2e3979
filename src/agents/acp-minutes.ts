import type { RequestPermissionRequest, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { Ruling } from "../core/agent.ts";
import { sha256 } from "../core/hash.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";

const LONGEST_UNSAID = 4096;
const LONGEST_KIND = 32;

/** Follows what an agent says and does, rules on what it asks, and writes its transcript. */
export class Minutes {
  /** A request need name only its tool call, whose kind an earlier update gave. */
  private readonly kinds = new Map<string, string>();
  /** Each is bounded, so that an agent cannot fill the disk by asking. */
  private requests = 0;
  private refusals = 0;
  private unsaid = "";

  constructor(
    private readonly allow: string[],
    private readonly say: (text: string) => void,
    private readonly ruled: (ruling: Ruling) => void,
  ) {}

  notification({ params }: JsonObject): void {
    const { sessionUpdate, content, toolCallId, kind, title } = fields(fields(params).update);
    const { text } = fields(content);
    if (sessionUpdate === "agent_message_chunk" && typeof text === "string") this.hear(text);
    if (sessionUpdate === "tool_call" && typeof title === "string") this.note(`tool: ${title}`);
    if (typeof toolCallId !== "string" || typeof kind !== "string") return;
    this.kinds.set(sha256(toolCallId), kind.length <= LONGEST_KIND ? kind : "other");
    const [oldest = ""] = this.kinds.keys();
    if (this.kinds.size > LIMITS.items) this.kinds.delete(oldest);
  }

  junk(text: string): void {
    this.hear(text);
  }

  /** Asking is the agent's own courtesy. The sandbox is the boundary, and this a say within it. */
  rule({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const kind = toolCall.kind ?? this.kinds.get(sha256(toolCall.toolCallId)) ?? "other";
    // An "always" would let later calls pass unasked, and unrecorded.
    const allowed = this.allow.includes(kind) && (this.requests += 1) <= LIMITS.items;
    const yes = allowed && options.find(({ kind }) => kind === "allow_once");
    const option = yes || options.find(({ kind }) => kind === "reject_once");
    const title = toolCall.title ?? toolCall.toolCallId;
    this.note(`${yes ? "allowed" : "refused"} ${kind}: ${title}`);
    // The transcript can lose its middle, and an agent can print lines that look like these.
    if (yes || (this.refusals += 1) <= LIMITS.items)
      this.ruled({ kind, title, allowed: Boolean(yes) });
    if (!option) return { outcome: { outcome: "cancelled" } };
    return { outcome: { outcome: "selected", optionId: option.optionId } };
  }

  /** Text comes a token at a time, and each piece that is said costs a write to the journal. */
  private hear(text: string): void {
    this.unsaid += text;
    if (text.includes("\n") || this.unsaid.length > LONGEST_UNSAID) this.flush();
  }

  private note(text: string): void {
    this.hear(`\n[${text}]\n`);
  }

  flush(): void {
    const text = this.unsaid;
    this.unsaid = "";
    if (text !== "") this.say(text);
  }
}

function fields(value: Json | undefined): Partial<JsonObject> {
  return isObject(value) ? value : {};
}
