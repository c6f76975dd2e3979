import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/hash.ts";
import { audit, verifyRoot } from "../../src/history/verify.ts";
import { localDisk } from "../../src/store/disk.ts";
import { job } from "../engine/support.ts";
import { scratch } from "../support/rig.ts";
import { day, put, rigWithRuns, rootAt } from "./support.ts";

const RUN = "runs/a/2027-03-01/0700+0000";

test("hand edits are listed, and are no damage", async () => {
  const rig = await rigWithRuns(2);
  expect(await rig.json("verify")).toMatchObject({ ok: true, problems: [], edits: [] });
  rig.edit({ "note.json": "{", "new.md": "mine" });
  rmSync(join(rig.root, "state/log.md"));
  const result = await rig.json("verify");
  expect([result.ok, result.exit, result.problems]).toEqual([true, 0, []]);
  expect(result.edits).toEqual([
    { file: "state/log.md", edit: "deleted" },
    { file: "state/new.md", edit: "added" },
    { file: "state/note.json", edit: "changed" },
  ]);
});

test("each kind of damage is named by its file", async () => {
  const rig = await rigWithRuns(3);
  const swap = (from: string, to: string) => (file: string) =>
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  const harms: [string, (file: string) => void][] = [
    ["ledger/000000002.json", rmSync],
    ["ledger/000000002.json", swap("2027", "2026")],
    ["ledger/000000002.json", (file) => writeFileSync(file, "null")],
    [`versions/${sha256("2027-03-01\n")}`, rmSync],
    [`versions/${sha256("2027-03-01\n2027-03-02\n")}.append`, swap("2027-", "2026-")],
    [`${RUN}.json`, swap("committed", "failed")],
    [`${RUN}.json`, rmSync],
    [`${RUN}.1.jsonl`, swap("attempt", "attempd")],
    [`${RUN}.1.jsonl`, rmSync],
    ["jobs/a.json", rmSync],
  ];
  for (const [file, harm] of harms) {
    const copy = scratch();
    cpSync(rig.root, copy, { recursive: true });
    harm(join(copy, file));
    expect(verifyRoot(rootAt(copy, 4)).map((problem) => problem.file)).toEqual([file]);
  }

  appendFileSync(join(rig.root, `${RUN}.1.jsonl`), '{"sum":"torn');
  expect((await rig.json("verify")).ok).toBe(true);
  rmSync(join(rig.root, `${RUN}.json`));
  const result = await rig.json("verify");
  expect([result.ok, result.exit]).toEqual([false, 1]);
});

test("a commit at any moment of a check is neither damage nor a hand edit", () => {
  for (let moment = 0, reached = true; reached; moment += 3) {
    const writer = rootAt(scratch(), 1);
    put(writer, "write", "a", "one");
    const disk = localDisk();
    let looks = -Infinity;
    const stat = (path: string) => {
      if (looks++ === moment) {
        put(writer, "append", "a", "two");
        put(writer, "write", "b", "new");
      }
      return disk.stat(path);
    };
    const reader = rootAt(writer.dir, 1, { ...disk, stat });
    looks = 0;
    expect(audit(reader)).toMatchObject({ problems: [], edits: [] });
    reached = looks > moment;
  }
});

test("verify does not call a root that is not there healthy", async () => {
  const rig = await rigWithRuns(0);
  const { exitCode, stderr } = await rig.cli("verify");
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`nothing in ${rig.root}`)]);
});

test.each([
  [`${RUN}.1.jsonl`, rmSync],
  [`${RUN}.1.jsonl`, (file: string) => writeFileSync(file, "x\ny\n")],
  [`${RUN}.json`, (file: string) => writeFileSync(file, "{")],
  [`versions/${sha256("2027-03-01\n")}`, rmSync],
])("%s can be written off when no backup has it", async (file, harm) => {
  const rig = await rigWithRuns(3);
  expect((await rig.cli(`write-off ${file}`)).stderr).toContain("is not damaged");
  harm(join(rig.root, file));
  expect((await rig.cli("verify")).stdout).toContain(`cronrig write-off ${file}`);
  expect((await rig.json(`write-off ${file}`)).removed).toContain(file);
  expect((await rig.json("fire a", day(4))).outcome).toBe("committed");
  await rig.cli("fire a", day(5));
  expect((await rig.json("verify")).problems).toEqual([]);
  expect((await rig.json("show log.md --print 4")).text).toMatch(/^2027-03-01\n.*03-04\n$/s);
});

test("the ledger cannot be written off", async () => {
  const rig = await rigWithRuns(2);
  rmSync(join(rig.root, "ledger/000000002.json"));
  expect((await rig.cli("write-off ledger/000000002.json")).stderr).toContain("cannot do without");
});

test.each([[[]], [[{ approve: { message: "Go?" } }]]])(
  "a slot whose record is written off neither runs again nor waits (%#)",
  async (more) => {
    const steps = [{ append: { path: "log.md", text: "once\n" } }, ...more];
    const rig = await rigWithRuns(1, {}, { "jobs/a.yaml": job(steps) });
    const before = rig.state("log.md");
    rmSync(join(rig.root, `${RUN}.json`));
    await rig.cli(`write-off ${RUN}.json`, day(1));
    expect(await rig.json("sweep", day(1))).toMatchObject({ started: [], problems: [] });
    expect((await rig.json("status", day(1))).problems).toEqual([]);
    expect([rig.state("log.md"), (await rig.json("verify")).ok]).toEqual([before, true]);
  },
);
