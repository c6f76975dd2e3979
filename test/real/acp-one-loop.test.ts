import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { chooses, openEditor } from "../acp/editor.ts";
import { journalOf } from "../acp/journal.ts";
import { answer, modelServer } from "../support/model-server.ts";
import { CRONRIG, rigYaml, SAYING } from "../support/rig.ts";
import { talkingRig } from "../support/talking-rig.ts";

const JOB = {
  files: { read: ["notes.md"], write: ["post.md", "log.md"] },
  steps: [
    { id: "notes", read: { path: "notes.md" } },
    { id: "draft", ask: { text: "From {{notes.text}}", schema: SAYING } },
    { write: { path: "post.md", text: "{{draft.text}}" } },
    { append: { path: "log.md", text: "Posted" } },
    { send: { to: "ops", text: "{{draft.text}}" } },
    { approve: { message: "Publish?" } },
  ],
};

type Rig = Awaited<ReturnType<typeof talkingRig>>;

async function atTerminal(rig: Rig) {
  const command = `'${process.execPath}' '${CRONRIG}' run post`;
  const child = execa("script", ["-qec", command, "/dev/null"], {
    cwd: rig.dir,
    env: { PATH: process.env.PATH, HOME: rig.home, CRONRIG_ROOT: rig.root, TERM: "xterm" },
    extendEnv: false,
    timeout: 30_000,
  });
  child.stdout.on(
    "data",
    (chunk) => String(chunk).includes("Approve?") && child.stdin.write("y\r"),
  );
  await child;
}

async function headless(rig: Rig) {
  expect((await rig.json("run post")).outcome).toBe("waiting");
  await rig.cli("approve post");
}

async function overAcp(rig: Rig) {
  const editor = await openEditor(rig, { person: chooses("allow_once") });
  await editor.prompt("/run post");
  await editor.quit().ended;
}

/** All that the run left, but for its own id, its timings, and the checksums that cover them. */
async function traceOf(frontEnd: (rig: Rig) => Promise<void>, modelUrl: string) {
  const rig = await talkingRig(
    { "jobs/post.yaml": JOB, "seeds/notes.md": "the notes" },
    rigYaml(modelUrl),
  );
  await frontEnd(rig);
  const { id, outcome } = await rig.json("show post");
  const state = join(rig.root, "state");
  const paths = (readdirSync(state, { recursive: true }) as string[]).sort();
  const trace = {
    outcome,
    journal: journalOf(rig.root),
    files: paths
      .filter((path) => statSync(join(state, path)).isFile())
      .map((path) => [path, readFileSync(join(state, path), "utf8")]),
    messages: rig.heard(),
  };
  const text = JSON.stringify(trace).replaceAll(id, "RUN");
  return JSON.parse(text, (key, value) => (["at", "ms", "sum"].includes(key) ? undefined : value));
}

test("a terminal, a script and an editor leave the same journal and files", async () => {
  const model = await modelServer(({ prompt }) => answer({ text: prompt }));
  const traces = [atTerminal, headless, overAcp].map((frontEnd) => traceOf(frontEnd, model.url));
  const [terminal, ...others] = await Promise.all(traces);
  expect(model.requests).toHaveLength(3);
  expect(terminal).toMatchObject({ outcome: "committed", messages: ["From the notes"] });
  expect(terminal.files).toContainEqual(["post.md", "From the notes"]);
  expect(terminal.journal).toContainEqual(expect.objectContaining({ type: "call" }));
  expect(others).toEqual([terminal, terminal]);
});
