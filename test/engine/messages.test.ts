import { execa } from "execa";
import { expect, test } from "vitest";
import { httpError } from "../support/model-server.ts";
import { SAYING } from "../support/rig.ts";
import { at, HOOK_PATH, talkingRig } from "../support/talking-rig.ts";

const send = (text: string) => ({ send: { to: "ops", text } });
const job = (...steps: object[]) => ({ "jobs/a.yaml": { schedule: "0 7 * * *", steps } });
const never = () => new Promise<never>(() => undefined);

test("messages go out after the commit, in order, and not for a failed run", async () => {
  const rig = await talkingRig({
    ...job(send("one"), send("two")),
    "jobs/b.yaml": { steps: [send("lost"), { fail: "no" }] },
  });
  await rig.cli("fire a", at("01T07:00"));
  await rig.cli("fire a", at("01T07:01"));
  await rig.cli("run b");
  expect(rig.heard()).toEqual(["one", "two"]);
});

test("killed between commit and delivery, the message still goes out under the same key", async () => {
  const rig = await talkingRig(job(send("hello")));
  const child = rig.cli("fire a", at("01T07:00"));
  rig.scripts.hook = () => (child.kill("SIGKILL"), never());
  await child;
  rig.scripts.hook = () => httpError(200, "ok");
  await expect
    .poll(async () => (await rig.json("sweep", at("01T07:05"))).delivered, {
      timeout: 15_000,
      interval: 1000,
    })
    .toBe(1);
  const keys = rig.hook.requests.map(({ headers }) => headers["idempotency-key"]);
  expect(keys).toEqual([expect.any(String), keys[0]]);
});

test("killed before the commit, nothing is sent and nothing is seen", async () => {
  const steps = [
    { id: "fresh", unseen: { items: ["x"] } },
    send("{{fresh}}"),
    { ask: { text: "?", schema: SAYING } },
  ];
  const rig = await talkingRig(job(...steps));
  const child = rig.cli("fire a", at("01T07:00"));
  const usual = rig.scripts.model;
  rig.scripts.model = () => (child.kill("SIGKILL"), never());
  await child;
  await rig.cli("sweep", at("01T09:00"));
  expect(rig.heard()).toEqual([]);
  rig.scripts.model = usual;
  await rig.cli("fire a", at("02T07:00"));
  expect(rig.heard()).toEqual(['["x"]']);
});

test("the sweep retries a message until it is stale, and holds the later ones back", async () => {
  const rig = await talkingRig(job(send("one"), send("two")));
  rig.scripts.hook = () => httpError(503, "down");
  expect((await rig.json("fire a", at("01T07:00"))).exit).toBe(0);
  await rig.cli("sweep", at("01T07:05"));
  expect(rig.heard()).toEqual(["one", "one"]);
  expect((await rig.json("status", at("01T07:06"))).problems[0]).toContain("not gone out yet");

  await rig.cli("sweep", at("02T09:00"));
  expect(rig.heard()).toHaveLength(2);
  expect(await rig.json("outbox")).toMatchObject(Array(2).fill({ state: "undelivered" }));
});

test("a refusal shows in status until it is retried, and never shows the address", async () => {
  const rig = await talkingRig(job(send("one")));
  rig.scripts.hook = ({ path }) => httpError(404, `no such hook: ${path}`);
  const { stderr } = await rig.cli("fire a", at("01T07:00"));
  await rig.cli("sweep", at("01T07:05"));
  expect(rig.heard()).toHaveLength(1);
  expect((await rig.json("status", at("01T07:06"))).problems[0]).toMatch(/given up.*404/);
  expect(stderr).not.toContain(HOOK_PATH);
  expect((await execa("grep", ["-rl", HOOK_PATH, rig.root], { reject: false })).stdout).toBe("");

  rig.scripts.hook = () => httpError(200, "ok");
  await rig.cli("outbox retry", at("01T07:07"));
  await rig.cli("sweep", at("01T07:10"));
  expect([rig.heard().length, (await rig.json("status", at("01T07:11"))).ok]).toEqual([2, true]);
});

test("a paused job's messages are held", async () => {
  const rig = await talkingRig(job(send("one")));
  await rig.cli("pause a");
  await rig.cli("run a", at("01T05:00"));
  expect(await rig.json("outbox")).toMatchObject([{ state: "held" }]);
  await rig.cli("resume a");
  await rig.cli("sweep", at("01T05:05"));
  expect(rig.heard()).toEqual(["one"]);
});

test("a dry run and a rehearsal show messages, and send none", async () => {
  const rig = await talkingRig(job(send("on {{date}}")));
  expect((await rig.cli("run a --dry-run", at("01T05:00"))).stdout).toContain("│ on 2027-03-01");
  const { messages } = await rig.json("rehearse --days 2", at("01T05:00"));
  expect(messages).toEqual(["on 2027-03-01", "on 2027-03-02"].map((text) => ({ to: "ops", text })));
  expect(rig.heard()).toEqual([]);
});
