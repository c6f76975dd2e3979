import {
  type AgentContext,
  type ContentBlock,
  type PromptResponse,
  RequestError,
} from "@agentclientprotocol/sdk";
import { Interrupted } from "../../core/errors.ts";
import { explain } from "../exit.ts";
import { type GlobalOptions, Session } from "../session.ts";
import { obey } from "./slash-commands.ts";
import { Turn } from "./turn.ts";

interface Setting {
  sessionId: string;
  client: AgentContext;
  /** Says which rig and root are meant. Nothing is read through it. */
  base: Session;
  /** Another cronrig has started this process, for one prompt. */
  relayed: boolean;
}

/** What the protocol calls a session. It takes one prompt at a time, and keeps nothing of it. */
export class Conversation {
  private current: { stop: () => void; ended: Promise<unknown> } | undefined;

  constructor(private readonly setting: Setting) {}

  /** `request` aborts if the editor withdraws the prompt, or goes away. */
  answer(prompt: ContentBlock[], request: AbortSignal): Promise<PromptResponse> {
    if (this.current) {
      throw RequestError.invalidRequest(undefined, "a prompt is under way. Wait, or cancel it");
    }
    const controller = new AbortController();
    // The engine takes it as it takes Ctrl-C: the run stays open, and loses no attempt.
    const stop = (): void => controller.abort(new Interrupted("SIGINT"));
    request.addEventListener("abort", stop);
    const text = prompt.map((block) => (block.type === "text" ? block.text : "")).join(" ");
    const ended = this.take(text, controller.signal).finally(() => (this.current = undefined));
    this.current = { stop, ended };
    return ended;
  }

  /** Settles once the prompt under way has let go of everything. */
  async cancel(): Promise<void> {
    this.current?.stop();
    await this.current?.ended;
  }

  private async take(text: string, signal: AbortSignal): Promise<PromptResponse> {
    const { sessionId, client, base, relayed } = this.setting;
    const turn = new Turn({ sessionId, client, signal, relayed });
    try {
      await obey(new TurnSession(base.options, base, signal), turn, text);
    } catch (error) {
      if (signal.aborted) turn.say("Stopped. To go on with a run, send the same command again.");
      else turn.show(explain(error).text);
    }
    await turn.end();
    return { stopReason: signal.aborted ? "cancelled" : "end_turn" };
  }
}

/** Reads the rig afresh, and stops with its prompt rather than with the process. */
class TurnSession extends Session {
  constructor(
    options: GlobalOptions,
    { env, output }: Session,
    private readonly stop: AbortSignal,
  ) {
    super(options, env, output);
  }

  override get signal(): AbortSignal {
    return this.stop;
  }

  override with(options: GlobalOptions): Session {
    return new TurnSession({ ...this.options, ...options }, this, this.stop);
  }
}
