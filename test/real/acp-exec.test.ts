import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { transcriptOf } from "../acp/journal.ts";
import { makeRig, REPOSITORY, rigYaml } from "../support/rig.ts";

const KEY = "key-0123456789abcdef";

async function runAgent(acp: object, more: object = {}) {
  const exec = { command: ["node", "/agents/agent.mjs"], secrets: ["KEY"], acp, ...more };
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "host" }),
    "agents/agent.mjs": readFileSync(join(REPOSITORY, "test/acp/scripted-agent.mjs")),
    "jobs/work.yaml": { files: { write: ["out.json"] }, steps: [{ exec }] },
  });
  await rig.cli("secret set KEY", { input: KEY });
  const { stdout, stderr } = await rig.cli("run work --json");
  expect(readdirSync(join(rig.root, "scratch"))).toEqual([]);
  // Only the step's own line: nothing of the agent's, and no stack.
  expect(stderr).toMatch(/^[✓✗] [^\n]*$/);
  return {
    run: JSON.parse(stdout),
    out: rig.state("out.json"),
    journal: (await rig.json("show work")).journal,
    transcript: transcriptOf(rig.root),
  };
}

test("requests are answered from the list, once each, and journalled", async () => {
  const { out, transcript, journal } = await runAgent({ text: "ask", allow: ["edit"] });
  const [yes, no] = ["the allow_once", "the reject_once"];
  expect(JSON.parse(out!)).toEqual([yes, yes, no, no, "cancelled", -32601]);
  expect(transcript.split(/\n+/).filter(Boolean)).toEqual([
    "[tool: Mend]",
    expect.stringMatching(/^\[allowed edit: Write /),
    "[allowed edit: b]",
    "[refused execute: Build]",
    "[refused other: d]",
    "[refused edit: e]",
  ]);
  const rulings = journal.filter(({ type }: { type: string }) => type === "permission");
  expect(rulings).toMatchObject([true, true, false, false, false].map((allowed) => ({ allowed })));
  expect(JSON.stringify(rulings)).not.toContain(KEY);
  expect(transcript).not.toContain(KEY);
});

test("with no list, everything is refused", async () => {
  const { out } = await runAgent({ text: "ask" });
  expect(JSON.parse(out!).slice(0, 4)).toEqual(Array(4).fill("the reject_once"));
});

test("a banner or a log line is kept, and does no harm", async () => {
  const { run, transcript } = await runAgent({ text: "chatter" });
  expect(run.outcome).toBe("committed");
  expect(transcript).toMatch(/^Welcome!\n\{"level":"info"\}\n[^]*All done$/);
});

test.each([
  ["hang", "killed after its timeout of 2s"],
  ["crash", "broke off"],
  ["refuse", "stopped early: refusal"],
  ["error", 'an error: Authentication required ("no key")'],
  ["nothing", "broke off"],
  ["junk", "keeps printing what is not ACP"],
  ["line", "a line of over 8 MiB"],
  ["words", "printed over 256 MiB"],
  ["requests", "over 10,000 requests"],
])("the act %j fails the step, and commits nothing", async (text, reason) => {
  const { run, out, transcript } = await runAgent(
    { text },
    text === "hang" ? { timeout: "2s" } : {},
  );
  expect(run).toMatchObject({ outcome: "failed", reason: expect.stringContaining(reason) });
  expect(out).toBeUndefined();
  expect(transcript.length).toBeLessThan(300_000);
  if (text === "crash") expect(transcript).toContain("out of luck");
});

test("a program that is not there says so in the journal", async () => {
  const { run, transcript } = await runAgent({ text: "ask" }, { command: ["no-such-agent"] });
  expect(run.reason).toContain("broke off");
  expect(transcript).toContain("not found");
});
