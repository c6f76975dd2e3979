import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { makeRig, rigYaml, scratch } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";
import { freePort } from "./support/llama.ts";

const TOKEN = "a-nats-token";

async function startNats(port: number) {
  const flags = [
    "--jetstream",
    "--store_dir",
    scratch(),
    "--addr",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--auth",
    TOKEN,
  ];
  const server = execa("/usr/sbin/nats-server", flags, { reject: false });
  onTestFinished(async () => void (server.kill("SIGKILL"), await server));
  const options = {
    servers: `127.0.0.1:${port}`,
    token: TOKEN,
    reconnect: false,
    waitOnFirstConnect: false,
  };
  await expect
    .poll(() => connect(options).then((probe) => probe.close().then(() => true)), {
      timeout: 20_000,
    })
    .toBe(true);
  const connection = await connect(options);
  onTestFinished(() => connection.close());
  const { streams } = await jetstreamManager(connection);
  return {
    addStream: () => streams.add({ name: "RIG", subjects: ["cronrig.>"] }),
    async stored() {
      const { state } = await streams.info("RIG");
      const all = Array.from({ length: state.messages }, (_, index) =>
        streams.getMessage("RIG", { seq: index + 1 }),
      );
      return (await Promise.all(all)).map((each) => ({
        subject: each!.subject,
        id: each!.header.get("Nats-Msg-Id"),
        ...each!.json<object>(),
      }));
    },
  };
}

test("with NATS down during the run, its message and outcome each arrive exactly once", async () => {
  const port = await freePort();
  const bus = { type: "nats", url: `nats://127.0.0.1:${port}`, token: { secret: "TOKEN" } };
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { channels: { bus } }),
    "jobs/a.yaml": { schedule: "0 7 * * *", steps: [{ send: { to: "bus", text: "héllo" } }] },
  });
  await rig.cli("secret set TOKEN", { input: TOKEN });
  expect((await rig.json("fire a", at("01T07:00"))).outcome).toBe("committed");

  const nats = await startNats(port);
  await rig.cli("sweep", at("01T07:02"));
  expect((await rig.json("status", at("01T07:03"))).problems[0]).toContain(
    "no JetStream stream takes",
  );
  await nats.addStream();

  // As if the runner had died after each was accepted, and before it could note that.
  const outbox = join(rig.root, "outbox");
  cpSync(outbox, join(rig.base, "again"), { recursive: true });
  expect((await rig.json("sweep", at("01T07:07"))).delivered).toBe(2);
  renameSync(join(rig.base, "again"), outbox);
  expect((await rig.json("sweep", at("01T07:12"))).delivered).toBe(2);
  await rig.cli("sweep", at("02T09:00"));

  const stored = await nats.stored();
  expect(stored).toMatchObject([
    { subject: "cronrig.test.messages.a", text: "héllo" },
    {
      subject: "cronrig.test.runs.a",
      event: { id: "a/2027-03-01T0700+0000", outcome: "committed" },
    },
    { subject: "cronrig.test.runs.a", event: { outcome: "missed" } },
  ]);
  expect(stored[0]).toMatchObject({ key: stored[0].id });
});
