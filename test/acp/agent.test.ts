import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test, vi } from "vitest";
import { answer } from "../support/model-server.ts";
import { install } from "../support/release.ts";
import { makeRig, rigYaml, SAYING, writeFiles } from "../support/rig.ts";
import { talkingRig } from "../support/talking-rig.ts";
import { chooses, openEditor, type Person } from "./editor.ts";

const PATIENCE = { timeout: 30_000 };
const never = () => new Promise<never>(() => undefined);

function gatedRig(approve = {}) {
  const steps = [
    { id: "draft", ask: { text: "The words", schema: SAYING } },
    { write: { path: "post.md", text: "{{draft.text}}" } },
    { append: { path: "log.md", text: "{{draft.text}}" } },
    { send: { to: "ops", text: "Posted: {{draft.text}}" } },
    { approve: { message: "Publish {{draft.text}}?", ...approve } },
  ];
  const job = { files: { write: ["post.md", "log.md"] }, steps };
  return talkingRig({ "jobs/post.yaml": job }, { runtime: "host" });
}

function writer(text: string) {
  return { files: { write: ["a.md"] }, steps: [{ write: { path: "a.md", text } }] };
}

test("it advertises its commands, answers them, and does nothing for other words", async () => {
  const rig = makeRig({ "jobs/note.yaml": writer("one") });
  const editor = await openEditor(rig);
  for (const words of ["please /run note", "/run", "/run note --dry-run"]) {
    expect((await editor.prompt(words)).said).toContain("`/run JOB`");
  }
  expect(editor.updates[0].availableCommands).toMatchObject([
    { name: "run", input: { hint: "JOB" } },
    { name: "status" },
    { name: "report" },
  ]);
  expect((await editor.prompt("/status")).said).toMatch(/note +never run/);
  expect(await editor.prompt("/run note")).toEqual({
    stopReason: "end_turn",
    said: expect.stringMatching(/committed note\/.*\n {2}state\/a.md/),
    calls: [expect.stringMatching(/write.* completed/)],
  });
  expect((await editor.prompt("/report")).said).toMatch(/^# Report for test[^]*1 committed/);
  expect(await editor.quit().ended).toMatchObject({ exitCode: 0, stderr: "" });
});

test("the rig is read afresh, and its faults are messages", async () => {
  const rig = makeRig({ "jobs/note.yaml": writer("one") });
  const editor = await openEditor(rig, { args: ["--rig", rig.dir], cwd: rig.base });
  expect((await editor.prompt("/run nite")).said).toContain('Did you mean "note"?');
  rig.write({ "rig.yaml": "name: [" });
  expect((await editor.prompt("/run note")).said).toContain("rig.yaml:1: ");
  rig.write({ "rig.yaml": rigYaml(), "jobs/note.yaml": writer("two") });
  await editor.prompt("/run note");
  expect(rig.state("a.md")).toContain("two");
});

test("a module is read afresh too, and neither its printing nor its exit reaches the editor", async () => {
  const rig = makeRig({ "jobs/m.yaml": { files: { write: ["a.md"] }, process: "jobs/m.mjs" } });
  const editor = await openEditor(rig);
  for (const text of ["one", "two"]) {
    const body = `console.log("noise"); await step.write("w", { path: "a.md", text: "${text}" });`;
    rig.write({ "jobs/m.mjs": `export default async (step) => { ${body} }` });
    expect((await editor.prompt("/run m")).calls).toEqual(["`w` completed"]);
    expect(rig.state("a.md")).toContain(text);
  }
  rig.write({ "jobs/m.mjs": "process.exit(7)" });
  expect((await editor.prompt("/run m")).said).toContain("ended early");
  const { stdout, stderr } = await editor.quit().ended;
  expect(new Set(stdout.split("\n").map((line) => JSON.parse(line).jsonrpc))).toEqual(
    new Set(["2.0"]),
  );
  expect(stderr).toBe(
    "noise\nnoise\ncronrig: jobs/m.mjs ended the process, so nothing was committed. Use step.done",
  );
});

test.each<[string, Person, string]>([
  ["allow once", chooses("allow_once"), "committed"],
  ["reject", chooses("reject_once"), "skipped"],
  ["cancelled", () => ({ outcome: { outcome: "cancelled" } }), "waiting"],
  ["no such option", () => ({ outcome: { outcome: "selected", optionId: "always" } }), "waiting"],
  ["nonsense", () => Promise.resolve({ outcome: null }), "waiting"],
  ["an error", () => Promise.reject(new Error("no")), "waiting"],
])("the answer %s", async (_, person, outcome) => {
  const rig = await gatedRig();
  const editor = await openEditor(rig, { person });
  expect((await editor.prompt("/run post")).said).toContain(`${outcome} post/`);
  expect(editor.requests).toHaveLength(1);
  const { content } = editor.requests[0].toolCall;
  const path = join(rig.root, "state/post.md");
  expect(content).toContainEqual({ type: "diff", path, oldText: null, newText: "The words" });
  expect(JSON.stringify(content)).toMatch(/Publish The words\?.*\+The words.*│ Posted: The words/);
  expect((await rig.json("show post")).outcome).toBe(outcome);
  expect([rig.state("post.md"), rig.heard(), rig.model.requests.length]).toEqual(
    outcome === "committed" ? ["The words", ["Posted: The words"], 1] : [undefined, [], 1],
  );
});

test.each(["cancel", "quit", "SIGTERM"])(
  "%s at the request leaves the run waiting",
  async (how) => {
    const rig = await gatedRig();
    const editor = await openEditor(rig, { person: never });
    const reply = editor.prompt("/run post").catch(() => undefined);
    await vi.waitUntil(() => editor.requests.length > 0, PATIENCE);
    if (how === "cancel") await editor.cancel();
    if (how === "SIGTERM") editor.child.kill();
    if (how !== "quit") expect((await reply)?.stopReason).toBe("cancelled");
    expect((await editor.quit().ended).exitCode).toBe(0);
    expect([rig.state("post.md"), rig.heard()]).toEqual([undefined, []]);
    expect((await rig.json("approve post")).outcome).toBe("committed");
  },
);

test("a yes that comes after a cancel approves nothing", async () => {
  const rig = await gatedRig();
  const person: Person = (request) => editor.cancel().then(() => chooses("allow_once")(request));
  const editor = await openEditor(rig, { person });
  expect((await editor.prompt("/run post")).stopReason).toBe("cancelled");
  expect((await rig.json("show post")).outcome).toBe("waiting");
});

test("an unanswered request ends when the run expires", async () => {
  const rig = await gatedRig({ expires: "1s" });
  const editor = await openEditor(rig, { person: never });
  expect((await editor.prompt("/run post")).stopReason).toBe("end_turn");
  expect([rig.state("post.md"), rig.heard()]).toEqual([undefined, []]);
});

test("if the change is another by the time of the yes, it asks again", async () => {
  const rig = await gatedRig();
  const person: Person = (request) => {
    rig.edit({ "post.md": "By hand" });
    return chooses(editor.requests.length === 1 ? "allow_once" : "reject_once")(request);
  };
  const editor = await openEditor(rig, { person });
  await editor.prompt("/run post");
  expect(JSON.stringify(editor.requests[1])).toContain('"oldText":"By hand"');
  expect([rig.state("post.md"), rig.heard()]).toEqual(["By hand", []]);
});

test.each(["a checkout", "a release"])("cancel stops a step of %s, to be resumed", async (kind) => {
  const rig = await gatedRig();
  if (kind === "a release") install(rig);
  rig.scripts.model = (_, index) => (index === 0 ? never() : answer({ text: "Later" }));
  const editor = await openEditor(rig, { person: chooses("allow_once") });
  const reply = editor.prompt("/run post");
  await vi.waitUntil(() => rig.model.requests.length > 0, PATIENCE);
  await expect(editor.prompt("/status")).rejects.toThrow("a prompt is under way");
  await editor.cancel();
  expect(await reply).toMatchObject({ stopReason: "cancelled", calls: ["`draft` failed"] });
  expect(rig.state("post.md")).toBeUndefined();
  expect((await editor.prompt("/run post")).said).toMatch(/resuming post\/[^]*committed/);
  expect(rig.state("post.md")).toBe("Later");
});

test("a cancel on the heels of its prompt is not lost", async () => {
  const rig = await gatedRig();
  rig.scripts.model = never;
  const editor = await openEditor(rig);
  const [reply] = await Promise.all([editor.prompt("/run post"), editor.cancel()]);
  expect(reply.stopReason).toBe("cancelled");
});

test("an installed checkout runs what was deployed, and not its own edits", async () => {
  const rig = await gatedRig();
  const release = install(rig);
  rig.write({ "jobs/post.yaml": writer("edited") });
  const editor = await openEditor(rig, { person: chooses("allow_once") });
  expect((await editor.prompt("/run post")).said).toMatch(/release `c0ffee`[^]*committed/);
  expect([rig.state("post.md"), rig.state("a.md")]).toEqual(["The words", undefined]);
  writeFiles(release, { cronrig: "echo out of order >&2; exit 1" });
  expect((await editor.prompt("/run post")).said).toContain("ended early: out of order");
});

test("a model's text is never markup", async () => {
  const rig = await gatedRig();
  const text = "```\n# MARK ![MARK](MARK.png) <b>MARK</b>\n````\n[MARK](x) \x1b[2J\u202e";
  rig.scripts.model = () => answer({ text });
  const editor = await openEditor(rig);
  await editor.prompt("/run post");
  await editor.prompt("/report");
  const markdown = editor.updates
    .flatMap(({ title, content }) => [title, ...[content ?? []].flat()])
    .map((part) => part?.content?.text ?? part?.text ?? part?.newText ?? part)
    .filter((part) => typeof part === "string");
  const outsideCode = (key: string, node: { type?: string } | null) =>
    node?.type === "code" || node?.type === "inlineCode" ? undefined : node;
  expect(markdown.join()).toContain("MARK");
  for (const part of markdown) {
    expect(JSON.stringify(fromMarkdown(part), outsideCode)).not.toContain("MARK");
    expect([part.includes("\x1b"), part.includes("\u202e")]).toEqual([false, false]);
  }
});
