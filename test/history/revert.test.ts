import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/hash.ts";
import { job } from "../engine/support.ts";
import { day, put, rigWithRuns, rootAt } from "./support.ts";

const note = (date: number) => `{"day": "2027-03-0${date}"}\n`;

test("show lists each version with what is behind it, and prints any", async () => {
  const rig = await rigWithRuns(1);
  rig.edit({ "log.md": "mine\x1b\n" });
  await rig.cli("fire a", day(2));
  rmSync(join(rig.root, "state/log.md"));
  const { versions } = await rig.json("show state/log.md");
  expect(versions).toMatchObject([
    { run: "a/2027-03-01T0700+0000", prompts: [{ prompt: "Speak on 2027-03-01" }] },
    { cause: "hand", kept: true },
    { run: "a/2027-03-02T0700+0000", models: [expect.any(String)] },
    { cause: "hand", hash: null },
  ]);
  expect((await rig.cli("show log.md")).stdout).toMatch(/2 {2}by hand\n[^]*Speak on 2027-03-02/);
  expect((await rig.cli("show log.md --print 3")).stdout).toBe("mine\x1b\n2027-03-02");
  for (const line of ["show log.md --print 9", "show ../root.json", "revert ../root.json"]) {
    expect((await rig.cli(line)).exitCode).toBe(2);
  }
  await rig.cli("revert log.md");
  expect(rig.state("log.md")).toBe("mine\x1b\n2027-03-02\n");
});

test("revert goes back one, or to a chosen version, and can be undone", async () => {
  const rig = await rigWithRuns(3);
  expect(await rig.json("revert note.json")).toEqual({
    path: "note.json",
    version: 2,
    replaced: 3,
  });
  expect(rig.state("note.json")).toBe(note(2));
  await rig.cli("revert note.json");
  expect(rig.state("note.json")).toBe(note(3));
  await rig.cli("revert note.json --to 1");
  expect(rig.state("note.json")).toBe(note(1));
  expect(await rig.json("verify")).toMatchObject({ ok: true, edits: [] });

  writeFileSync(join(rig.root, "versions", sha256(note(2))), "{}");
  expect((await rig.json("revert note.json --to 2")).error).toContain("is damaged");
  expect(rig.state("note.json")).toBe(note(1));
});

test("the advice on a damaged file mends it, and the damage is kept", async () => {
  const rig = await rigWithRuns(
    2,
    { schemas: { "note.json": "note" } },
    {
      "schemas/note.json": JSON.stringify({ type: "object", required: ["day"] }),
      "jobs/b.yaml": job([{ id: "note", read: { path: "note.json" } }]),
    },
  );
  rig.edit({ "note.json": "{}" });
  const { reason } = await rig.json("run b");
  await rig.cli(/cronrig (revert \S+)$/.exec(reason)![1]);
  expect(rig.state("note.json")).toBe(note(2));
  expect((await rig.json("run b")).exit).toBe(0);
  expect((await rig.cli("show note.json --print 3")).stdout).toBe("{}");
  expect((await rig.json("revert note.json --to 3")).error).toContain("breaks its schema");
  expect(rig.state("note.json")).toBe(note(2));
});

test("revert passes over versions that only added to the damage", async () => {
  const rig = await rigWithRuns(0);
  const root = rootAt(rig.root, 1);
  put(root, "write", "log.jsonl", "1\n");
  expect((await rig.json("revert log.jsonl")).error).toContain("no earlier version");
  rig.edit({ "log.jsonl": "1\n{\n" });
  put(root, "append", "log.jsonl", "2\n");
  await rig.cli("revert log.jsonl");
  expect(rig.state("log.jsonl")).toBe("1\n");
});
