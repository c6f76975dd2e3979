import { Readable, Writable } from "node:stream";
import {
  client,
  type ClientContext,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import type { Assignment } from "../core/agent.ts";
import { Fault } from "../core/errors.ts";
import { VERSION } from "../core/package.ts";
import { INSIDE, type Task } from "../core/sandbox.ts";
import { exchanges } from "./acp-messages.ts";
import { Minutes } from "./acp-minutes.ts";

type Brief = NonNullable<Assignment["acp"]>;

const LONGEST_QUOTE = 300;

/** Gives an agent one prompt, and answers what it asks until its turn ends. */
export function converse(
  brief: Brief,
  say: (text: string) => void,
  ruled: Assignment["ruled"],
): NonNullable<Task["talk"]> {
  return async (stdin, stdout) => {
    const minutes = new Minutes(brief.allow, say, ruled);
    const heard = Readable.from(exchanges(stdout, minutes));
    const stream = ndJsonStream(
      Writable.toWeb(stdin),
      Readable.toWeb(heard) as ReadableStream<Uint8Array>,
    );
    try {
      await client({ name: "cronrig" })
        .onRequest(methods.client.session.requestPermission, ({ params }) => minutes.rule(params))
        .connectWith(stream, (agent) => takeTurn(agent, brief.prompt));
    } catch (error) {
      // An agent that is cut off for flooding dies of it, and the SDK may see that first.
      throw faultOf(heard.errored instanceof Fault ? heard.errored : error);
    } finally {
      minutes.flush();
    }
  };
}

/** No capability is offered, so the agent has no way to this side's files or terminal. */
async function takeTurn(agent: ClientContext, text: string): Promise<void> {
  const { protocolVersion } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: "cronrig", version: VERSION },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw new Fault(
      `the agent does not speak version ${PROTOCOL_VERSION} of ACP. Use one that does`,
    );
  }
  const { sessionId } = await agent.request(methods.agent.session.new, {
    cwd: INSIDE.work,
    mcpServers: [],
  });
  const { stopReason } = await agent.request(methods.agent.session.prompt, {
    sessionId,
    prompt: [{ type: "text", text }],
  });
  if (stopReason !== "end_turn") throw new Fault(`the agent stopped early: ${quoted(stopReason)}`);
}

function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof RequestError) {
    const details = error.data ? ` (${JSON.stringify(error.data)})` : "";
    return new Fault(`the agent answered with an error: ${quoted(error.message + details)}`);
  }
  const advice = "See what it printed with: cronrig show RUN";
  return new Fault(`the agent broke off before its turn ended. ${advice}`);
}

/** Cut between words, since half a secret would escape masking. */
function quoted(said: unknown): string {
  const text = String(said);
  return text.length > LONGEST_QUOTE ? text.slice(0, LONGEST_QUOTE).replace(/\S*$/, "…") : text;
}
