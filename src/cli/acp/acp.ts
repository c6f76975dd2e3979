// `cronrig acp`: an agent of the Agent Client Protocol, on stdin and stdout.
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import {
  agent,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { VERSION } from "../../core/package.ts";
import { reserveStdout, toStdout } from "../../core/stdout.ts";
import { HANDED_OVER, type Result } from "../command.ts";
import type { Session } from "../session.ts";
import { Conversation } from "./conversation.ts";
import { RELAY } from "./relay.ts";
import { COMMANDS } from "./slash-commands.ts";

export default async function (session: Session): Promise<Result> {
  const conversations = new Map<string, Conversation>();
  let relayed = false;

  const connection = agent({ name: "cronrig" })
    .onRequest(methods.agent.initialize, ({ params }) => {
      relayed = params.clientInfo?.name === RELAY;
      const agentInfo = { name: "cronrig", version: VERSION };
      return { protocolVersion: PROTOCOL_VERSION, agentInfo };
    })
    .onRequest(methods.agent.session.new, ({ params, client }) => {
      const sessionId = randomUUID();
      const base = session.with({ rig: session.options.rig ?? params.cwd });
      conversations.set(sessionId, new Conversation({ sessionId, client, base, relayed }));
      // An editor drops updates of a session whose id it has not yet been told.
      setImmediate(() => {
        const update = { sessionUpdate: "available_commands_update", availableCommands: COMMANDS };
        client.notify(methods.client.session.update, { sessionId, update }).catch(() => undefined);
      });
      return { sessionId };
    })
    .onRequest(methods.agent.session.prompt, ({ params: { sessionId, prompt }, signal }) => {
      const conversation = conversations.get(sessionId);
      if (conversation) return conversation.answer(prompt, signal);
      throw RequestError.invalidParams(undefined, "there is no such session. Start a new one");
    })
    .onNotification(methods.agent.session.cancel, async ({ params }) => {
      await conversations.get(params.sessionId)?.cancel();
    })
    .connect(
      ndJsonStream(takeStdout(), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
    );

  const stopped = new Promise((resolve) => session.signal.addEventListener("abort", resolve));
  await Promise.race([connection.closed, stopped]);
  await Promise.all([...conversations.values()].map((conversation) => conversation.cancel()));
  return HANDED_OVER;
}

/** Stdout is the protocol's alone. */
function takeStdout(): WritableStream<Uint8Array> {
  reserveStdout();
  // The write that failed closes the connection.
  process.stdout.on("error", () => undefined);
  return Writable.toWeb(new Writable({ write: (bytes: Buffer, _, done) => toStdout(bytes, done) }));
}
