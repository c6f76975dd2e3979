import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Disk } from "../../src/core/disk.ts";
import { sha256 } from "../../src/core/hash.ts";
import { ageOut } from "../../src/history/keep.ts";
import { verifyRoot } from "../../src/history/verify.ts";
import type { Rig } from "../../src/rig/rig.ts";
import { localDisk } from "../../src/store/disk.ts";
import { readVersion } from "../../src/store/versions.ts";
import { ask, filesIn, job } from "../engine/support.ts";
import { scratch } from "../support/rig.ts";
import { day, put, rigWithRuns, rootAt } from "./support.ts";

const KEEPING = { file: { keep: { versions: "2d" } } } as Rig;

test("the sweep ages out old journals and versions, and nothing that is needed", async () => {
  const steps = [{ approve: { message: "Go?", expires: "30d" } }, ask("first")];
  const write = { write: { path: "post", text: "x" } };
  const rig = await rigWithRuns(
    3,
    { keep: { journals: "2d", versions: "2d" } },
    { "jobs/w.yaml": job([...steps, write], { schedule: "0 7 1 * *" }) },
  );
  await rig.cli("fire w", day(1));
  const journals = () =>
    Object.keys(filesIn(join(rig.root, "runs"))).filter((path) => path.endsWith(".jsonl"));
  expect((await rig.cli("sweep", { now: "2027-03-04T23:00:00Z" })).exitCode).toBe(0);
  const left = ["a/2027-03-03/0700+0000.1.jsonl", "w/2027-03-01/0700+0000.1.jsonl"];
  expect(journals().sort()).toEqual(left);

  const kept = async (path: string) =>
    (await rig.json(`show ${path}`)).versions.map((version: { kept: boolean }) => version.kept);
  expect(await kept("note.json")).toEqual([false, true, true]);
  expect(await kept("log.md")).toEqual([true, true, true]);
  expect((await rig.json("revert note.json --to 1")).error).toContain("no longer kept");
  expect((await rig.json("show a/2027-03-01T0700+0000")).outcome).toBe("committed");
  expect(await rig.json("verify")).toMatchObject({ ok: true, edits: [] });

  await rig.cli("sweep", { now: "2027-03-05T22:00:00Z" });
  expect(journals().sort()).toEqual(left);
  await rig.cli("sweep", { now: "2027-03-05T23:30:00Z" });
  expect(journals()).toEqual([left[1]]);
});

test.each(["a kill", "a commit of old content"])("%s at any write loses nothing", (event) => {
  const start = rootAt(scratch(), 1);
  put(start, "write", "log", "a");
  put(start, "append", "log", "b");
  put(start, "write", "log", "c");

  for (let moment = 0, reached = true; reached; moment++) {
    const dir = scratch();
    cpSync(start.dir, dir, { recursive: true });
    const other = rootAt(dir, 9);
    const disk = localDisk({ durable: false });
    let writes = 0;
    const watched = { ...disk };
    for (const name of ["create", "makeFolder", "link", "rename", "removeFile"] as const) {
      watched[name] = (...args: unknown[]) => {
        if (writes++ >= moment && event === "a kill") throw new Error("killed");
        if (writes === moment + 1) put(other, "write", "copy", "ab");
        return Reflect.apply(disk[name], disk, args);
      };
    }
    try {
      ageOut(KEEPING, rootAt(dir, 9, watched as Disk));
    } catch (error) {
      expect(error).toEqual(new Error("killed"));
    }
    reached = writes > moment;
    if (!reached) expect(other.names("versions")).toEqual([sha256("c")]);
    expect(verifyRoot(other)).toEqual([]);
    if (!other.has("state/copy")) put(other, "write", "copy", "ab");
    expect(readVersion(other, sha256("ab"))?.toString()).toBe("ab");
    expect(verifyRoot(other)).toEqual([]);
  }
});

test("nothing is aged out by a damaged ledger", () => {
  const root = rootAt(scratch(), 1);
  for (const text of ["a", "b", "c"]) put(root, "write", "note", text);
  writeFileSync(root.path("ledger/000000002.json"), "");
  expect(() => ageOut(KEEPING, rootAt(root.dir, 9))).toThrow("000000002.json");
  expect(root.names("versions")).toHaveLength(3);
});

test("appending a line to a 10 MB file does not store 10 MB again", async () => {
  const rig = await rigWithRuns(1);
  rig.edit({ "log.md": "123456789\n".repeat(1_000_000) });
  await rig.cli("fire a", day(2));
  const bytes = () => Object.values(filesIn(rig.root)).reduce((sum, text) => sum + text.length, 0);
  const before = bytes();
  expect((await rig.json("fire a", day(3))).files).toContain("log.md");
  expect(bytes() - before).toBeLessThan(10_000);
});
