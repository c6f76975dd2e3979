/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into what was sent */
import { Readable, Writable } from "node:stream";
import {
  client,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { CRONRIG, type TestRig } from "../support/rig.ts";

export type Person = (request: any) => RequestPermissionResponse | Promise<any>;

export function chooses(kind: string): Person {
  return ({ options }) => {
    const { optionId } = options.find((option: any) => option.kind === kind);
    return { outcome: { outcome: "selected", optionId } };
  };
}

/** The SDK's own client, in a session with the built CLI, which is started outside the rig. */
export async function openEditor(
  rig: TestRig,
  { person = chooses("reject_once"), args = [] as string[], cwd = rig.dir, env = {} } = {},
) {
  const child = execa(process.execPath, [CRONRIG, "acp", ...args], {
    cwd: rig.home,
    env: { PATH: process.env.PATH, HOME: rig.home, CRONRIG_ROOT: rig.root, ...env },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const updates: any[] = [];
  const requests: any[] = [];
  const { agent } = client({ name: "editor" })
    .onNotification(methods.client.session.update, ({ params }) => void updates.push(params.update))
    .onRequest(methods.client.session.requestPermission, ({ params }) => {
      requests.push(params);
      return person(params);
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as any));
  await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });

  async function prompt(text: string) {
    const first = updates.length;
    const { stopReason } = await agent.request(methods.agent.session.prompt, {
      sessionId,
      prompt: [{ type: "text", text }],
    });
    const own = updates.slice(first);
    const chunks = own.filter(({ sessionUpdate }) => sessionUpdate === "agent_message_chunk");
    const calls = new Map<string, any>();
    for (const update of own.filter(({ toolCallId }) => toolCallId)) {
      calls.set(update.toolCallId, { ...calls.get(update.toolCallId), ...update });
    }
    return {
      stopReason,
      said: chunks.map(({ content }) => content.text).join(""),
      calls: [...calls.values()].map(({ title, status }) => `${title} ${status}`),
    };
  }

  return {
    child,
    updates,
    requests,
    prompt,
    cancel: () => agent.notify(methods.agent.session.cancel, { sessionId }),
    quit() {
      child.stdin.end();
      return { ended: child.then((result) => result) };
    },
  };
}
