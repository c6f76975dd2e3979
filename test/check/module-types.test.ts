import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { REPOSITORY, scratch, writeFiles } from "../support/rig.ts";

const RIGHT = `
  const { items } = await step.fetch("feed", { url: step.vars.url, as: "feed" });
  const fresh = await step.unseen({ items, key: "link" });
  if (fresh.length === 0) await step.skip("nothing new");
  const notes = await step.read({ glob: "*.md" });
  const { text } = await step.read({ path: "notes.md" });
  const scored = await step.each({ items: fresh, parallel: 4, async steps(step) {
    await step.ask("score", { text: step.item.title, schema: { type: "object" } }, { notes });
  } });
  await step.send({ to: "news", text: scored.map(({ item }) => item.link).join(text) + notes.length });
  await step.approve();`;

const WRONG = [
  'await step.write({ pth: "a", text: "" });',
  'await step.read({ path: "a", optionl: true });',
  'await step.ask("a", { text: "no schema" });',
  'await step.fetch({ url: "u", as: "xml" });',
  '(await step.read({ path: "a", optional: true })).text;',
  '(await step.judge({ text: "t", proposal: 1 })).aproved;',
  "await step.each({ items: [1], steps: (step) => step.item.title });",
  "await step.shout({});",
];

test("tsc accepts a right module, and refuses each wrong one", async () => {
  const dir = scratch();
  const module = (code: string) =>
    `/** @type {import("cronrig").Process} */\nexport default async function (step) {\n${code}\n}\n`;
  const wrong = Object.fromEntries(WRONG.map((code, n) => [`wrong${n}.mjs`, module(code)]));
  const compilerOptions = { checkJs: true, strict: true, noEmit: true, module: "nodenext" };
  writeFiles(dir, {
    ...wrong,
    "right.mjs": module(RIGHT),
    "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, lib: ["es2023"] } }),
  });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(REPOSITORY, join(dir, "node_modules/cronrig"));

  const tsc = join(REPOSITORY, "node_modules/.bin/tsc");
  const { stdout } = await execa(tsc, ["--pretty", "false"], { cwd: dir, reject: false });
  const refused = new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm));
  expect([...refused], stdout).toEqual(Object.keys(wrong));
});
