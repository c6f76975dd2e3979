// A prompt that another cronrig must answer is passed on in the same protocol.
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { execa } from "execa";
import { Fault, messageOf } from "../../core/errors.ts";
import { VERSION } from "../../core/package.ts";
import { oneLine } from "../../core/text.ts";
import { RELEASE_VALUES, type Release, releaseCommand, shortCommit } from "../../host/release.ts";
import { code } from "../../report/markdown.ts";
import { machineOf } from "../deploy/site.ts";
import { serviceOf } from "../run/through-release.ts";
import type { Session } from "../session.ts";
import type { Turn } from "./turn.ts";

/** The name by which the other process knows that it is new, and was started for this. */
export const RELAY = "cronrig-relay";

const GRACE_MS = 30_000;
const LAST_WORDS_LENGTH = 500;

interface Peer {
  command: string[];
  env: NodeJS.ProcessEnv;
  /** The rig's folder, as that process sees it. */
  cwd: string;
}

/** Production data is touched only by what was deployed, in the way that a timer would run it. */
export function releaseProcess(session: Session, release: Release, job: string, turn: Turn): Peer {
  const deployed = session.at(release);
  const service = serviceOf(deployed, job);
  turn.say(`Through the installed release ${code(shortCommit(release.commit))}.`);
  return {
    command: releaseCommand(release, ["acp"], service),
    env: { ...machineOf(session).env, ...RELEASE_VALUES },
    cwd: service === undefined ? deployed.rigDir : "/rig",
  };
}

/** This very command, once more. */
export function newProcess({ env, rigDir }: Session): Peer {
  return { command: process.argv, env, cwd: rigDir };
}

export async function relay({ command, env, cwd }: Peer, turn: Turn, text: string): Promise<void> {
  const [program = "", ...args] = command;
  const child = execa(program, args, {
    env,
    extendEnv: false,
    buffer: false,
    reject: false,
    cancelSignal: turn.signal,
    forceKillAfterDelay: GRACE_MS,
  });
  let lastWords = "";
  child.stderr.on("data", (bytes: Buffer) => {
    process.stderr.write(bytes);
    lastWords = (lastWords + bytes.toString()).slice(-LAST_WORDS_LENGTH);
  });
  const stream = ndJsonStream(
    Writable.toWeb(child.stdin),
    Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
  );

  const failure = await client({ name: RELAY })
    .onNotification(methods.client.session.update, ({ params: { update } }) => {
      if (update.sessionUpdate !== "available_commands_update") turn.update(update);
    })
    .onRequest(methods.client.session.requestPermission, async ({ params, signal }) => ({
      outcome: await turn.ask(params, AbortSignal.any([signal, turn.signal])),
    }))
    .connectWith(stream, async (agent) => {
      await agent.request(methods.agent.initialize, {
        protocolVersion: PROTOCOL_VERSION,
        clientInfo: { name: RELAY, version: VERSION },
      });
      const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
      const prompt = [{ type: "text", text } as const];
      await agent.request(methods.agent.session.prompt, { sessionId, prompt });
    })
    .catch(messageOf);

  child.stdin.end();
  const overdue = setTimeout(() => child.kill(), GRACE_MS);
  const { shortMessage } = await child;
  clearTimeout(overdue);
  if (failure === undefined) return;
  const cause = oneLine(lastWords) || shortMessage || failure;
  throw new Fault(`the job's process ended early: ${cause}. See where it stands with /status`);
}
