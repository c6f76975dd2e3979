import { expect, test } from "vitest";
import { httpError } from "../support/model-server.ts";
import { SAYING } from "../support/rig.ts";
import { at, talkingRig } from "../support/talking-rig.ts";

function processRig(code: string, more: object = {}) {
  return talkingRig({
    "jobs/a.yaml": {
      schedule: "0 7 * * *",
      files: { write: ["out"] },
      process: "jobs/a.js",
      ...more,
    },
    "jobs/a.js": `export default async function (step) {\n${code}\n}\n`,
    "schemas/saying.yaml": SAYING,
    "prompts/again.md": "{{first.text}} and {{extra}} on {{date}}",
  });
}

test("six steps, killed after the third, resume at the fourth", async () => {
  const rig = await processRig(`
    let text = "";
    for (let n = 1; n <= 6; n++) ({ text } = await step.ask("say", { text: text + n, schema: "saying" }));
    await step.write({ path: "out", text });`);
  const child = rig.cli("fire a", at("01T07:00"));
  const usual = rig.scripts.model;
  rig.scripts.model = (request, index) => (
    index === 3 && child.kill("SIGKILL"),
    usual(request, index)
  );
  await child;
  expect((await rig.json("fire a", at("01T07:01"))).outcome).toBe("committed");
  expect(rig.model.requests.map(({ prompt }) => prompt.at(-1)).join("")).toBe("1234456");
  expect(rig.state("out")).toBe("123456");
});

test("arguments are data, and a prompt file sees earlier steps", async () => {
  const rig = await processRig(`
    await step.ask("first", { text: "{{date}}", schema: "saying" });
    const { text } = await step.ask("second", { prompt: "again", schema: "saying" }, { extra: 7 });
    await step.send({ to: "ops", text });`);
  await rig.cli("fire a", at("01T07:00"));
  expect(rig.heard()).toEqual(["{{date}} and 7 on 2027-03-01"]);
});

test("each takes a function, and a failed item stays unseen", async () => {
  const rig = await processRig(`
    const items = await step.unseen({ items: [{ n: 1 }, { n: 2 }], key: "n" });
    await step.each({ items, optional: true, async steps(step) {
      await step.append({ path: "out", text: String(step.item.n) });
      if (step.item.n === 1 && step.date.endsWith("01")) await step.fail("later");
    } });`);
  await rig.cli("fire a", at("01T07:00"));
  await rig.cli("fire a", at("02T07:00"));
  expect(rig.state("out")).toBe("21");
});

test.each([
  ['await step.fail("no good").catch(() => {});', /^no good$/],
  ["null.x;", /^jobs\/a\.js:3: Cannot read/],
  ['await step.write({ path: "elsewhere", text: "" });', /may not write "elsewhere"/],
  ['step.write({ pth: "out", text: "" });', /Did you mean "path"/],
  ["await new Promise(() => setInterval(() => {}, 1000));", /timeout of 300ms/],
])("%s fails the run, and commits nothing", async (code, reason) => {
  const more = { timeout: "300ms", retry: { attempts: 1 } };
  const rig = await processRig(`await step.write({ path: "out", text: "x" });\n${code}`, more);
  expect((await rig.json("run a")).reason).toMatch(reason);
  expect(rig.state("out")).toBeUndefined();
});

test("skip ends the run even if the module catches it", async () => {
  const rig = await processRig(
    'await step.write({ path: "out", text: "x" }); await step.skip("no").catch(() => {});',
  );
  expect([(await rig.json("run a")).outcome, rig.state("out")]).toEqual(["skipped", undefined]);
});

test("what a module does to a result or to vars does not reach its next attempt", async () => {
  const rig = await processRig(
    `const said = await step.ask({ text: "x", schema: "saying" });
    said.text += step.vars.marks.shift();
    await step.ask({ text: "flaky", schema: "saying" });
    await step.write({ path: "out", text: said.text });`,
    { vars: { marks: ["!", "?"] }, retry: { backoff: "1ms" } },
  );
  const usual = rig.scripts.model;
  rig.scripts.model = (request, index) =>
    index === 1 ? httpError(503, "") : usual(request, index);
  expect((await rig.json("run a")).attempts).toBe(2);
  expect(rig.state("out")).toBe("x!");
});

test("a failed item stages nothing through the outer step, and its copy stays unseen", async () => {
  const rig = await processRig(`
    const fresh = await step.unseen({ items: [{ n: 1 }, { n: 2 }], key: "n" });
    const items = fresh.map((item) => ({ ...item, extra: true }));
    await step.each({ items, optional: true, parallel: 2, async steps({ item, fail }) {
      await step.send({ to: "ops", text: step.date + " " + item.n });
      if (item.n === 2 && step.date.endsWith("01")) await fail("later");
    } });`);
  for (const time of ["01T07:00", "02T07:00"]) await rig.cli("fire a", at(time));
  expect(rig.heard()).toEqual(["2027-03-01 1", "2027-03-02 2"]);
});

test.each([
  '[1].forEach(async () => { throw new Error("oops"); });',
  'setTimeout(() => { throw new Error("oops"); }); await new Promise(() => {});',
])("an error that escapes a module fails the run: %s", async (code) => {
  const rig = await processRig(code);
  expect(await rig.json("run a")).toMatchObject({ outcome: "failed", reason: "jobs/a.js:2: oops" });
});

test("a module's printing leaves the result whole, and its exit is no success", async () => {
  const rig = await processRig(
    'setTimeout(console.log, 100, "chatter"); if (step.date.endsWith("02")) process.exit(0);',
  );
  const { stdout, stderr } = await rig.cli("fire a --json", at("01T07:00"));
  expect([JSON.parse(stdout).outcome, stderr]).toEqual([
    "committed",
    expect.stringContaining("chatter"),
  ]);
  expect(await rig.cli("fire a", at("02T07:00"))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("jobs/a.js ended the process"),
  });
});
