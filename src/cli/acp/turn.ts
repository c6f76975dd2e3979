import {
  type AgentContext,
  methods,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
  type SessionUpdate,
  type ToolCallContent,
} from "@agentclientprotocol/sdk";
import { fenced } from "../../report/markdown.ts";
import { render, type Text } from "../text.ts";

export type Question = Omit<RequestPermissionRequest, "sessionId">;

interface Setting {
  sessionId: string;
  client: AgentContext;
  signal: AbortSignal;
  relayed: boolean;
}

/** All that the editor is told and asked in answer to one prompt. */
export class Turn {
  readonly signal: AbortSignal;
  readonly relayed: boolean;
  private readonly unfinished = new Set<string>();
  private sent: Promise<unknown> = Promise.resolve();

  constructor(private readonly setting: Setting) {
    this.signal = setting.signal;
    this.relayed = setting.relayed;
  }

  /** Never fails: an editor that has gone away shows in the signal. */
  update(update: SessionUpdate): void {
    const { sessionId, client } = this.setting;
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      const isOver = update.status === "completed" || update.status === "failed";
      if (isOver) this.unfinished.delete(update.toolCallId);
      else this.unfinished.add(update.toolCallId);
    }
    const sending = client.notify(methods.client.session.update, { sessionId, update });
    this.sent = sending.catch(() => undefined);
  }

  /** The editor renders this, so text from elsewhere must come through report/markdown.ts. */
  say(markdown: string): void {
    const content = { type: "text", text: `${markdown.trimEnd()}\n\n` } as const;
    this.update({ sessionUpdate: "agent_message_chunk", content });
  }

  /** What a terminal would show, as a block in which nothing is markup. */
  show(text: Text): void {
    this.say(verbatim(text));
  }

  /** An error, or no answer by the time that `signal` aborts, counts as cancelled. */
  ask(question: Question, signal: AbortSignal): Promise<RequestPermissionOutcome> {
    const { sessionId, client } = this.setting;
    return new Promise((resolve) => {
      const giveUp = (): void => resolve({ outcome: "cancelled" });
      if (signal.aborted) return giveUp();
      signal.addEventListener("abort", giveUp);
      const options = { cancellationSignal: signal };
      client
        .request(methods.client.session.requestPermission, { ...question, sessionId }, options)
        // The SDK does not check a reply's shape, so this may throw.
        .then(({ outcome }) => (outcome.outcome === "selected" ? resolve(outcome) : giveUp()))
        .catch(giveUp);
    });
  }

  /** Leaves nothing spinning in the editor, and no update behind the prompt's reply. */
  async end(): Promise<void> {
    for (const toolCallId of this.unfinished) {
      this.update({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" });
    }
    await this.sent;
  }
}

export function verbatim(text: Text, language?: string): string {
  return fenced(render(text, false).trimEnd().split("\n"), language);
}

export function contentOf(markdown: string): ToolCallContent {
  return { type: "content", content: { type: "text", text: markdown } };
}
