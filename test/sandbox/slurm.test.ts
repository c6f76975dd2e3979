import { mkdirSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { unpack } from "../../src/sandbox/slurm/unpack.ts";
import { Parts } from "../../src/sandbox/slurm/wire.ts";
import { makeRig, rigYaml, scratch } from "../support/rig.ts";

type Header = Parameters<ReturnType<typeof pack>["entry"]>[0];

async function archiveOf(headers: Header[]) {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type ? "" : "text");
  archive.finalize();
  return gzipSync(await buffer(archive));
}

function taskFolder() {
  const dir = scratch();
  for (const name of ["work", "io", "outside"]) mkdirSync(join(dir, name));
  return dir;
}

test.each<[string, (outside: string) => Header[]]>([
  ["an absolute path", (outside) => [{ name: `${outside}/a` }]],
  ["a path that climbs", () => [{ name: "work/../../outside/a" }]],
  ["a hard link", (outside) => [{ name: "work/a", type: "link", linkname: outside }]],
  [
    "a file below a link",
    (outside) => [{ name: "work/l", type: "symlink", linkname: outside }, { name: "work/l/a" }],
  ],
  [
    "a link below a link",
    (outside) => [
      { name: "work/l", type: "symlink", linkname: outside },
      { name: "work/l/a", type: "symlink", linkname: "b" },
    ],
  ],
  ["a link for the tree itself", (outside) => [{ name: "io", type: "symlink", linkname: outside }]],
])("an archive with %s is refused", async (_, headers) => {
  const dir = taskFolder();
  const archive = await archiveOf(headers(join(dir, "outside")));
  await expect(unpack(Readable.from([archive]), dir)).rejects.toThrow();
  expect(readdirSync(join(dir, "outside"))).toEqual([]);
});

test("only a whole archive replaces the tree", async () => {
  const dir = taskFolder();
  const link = { name: "work/l", type: "symlink", linkname: "/etc" } as const;
  const archive = await archiveOf([{ name: "work/a" }, link]);
  for (let length = 0; length < archive.length; length++) {
    await expect(unpack(Readable.from([archive.subarray(0, length)]), dir)).rejects.toThrow();
  }
  (await unpack(Readable.from([archive]), dir))();
  expect(readdirSync(join(dir, "work"))).toEqual(["a", "l"]);
  expect(readlinkSync(join(dir, "work/l"))).toBe("/etc");
});

test("a marked line is found wherever the chunks divide", async () => {
  const text = fc.string({ unit: fc.constantFrom("\0", "m", "a", "\n", " ") });
  const size = fc.integer({ min: 1, max: 9 });
  const property = fc.asyncProperty(text, text, size, async (before, after, step) => {
    const whole = Buffer.from(`${before}\0mark exited 3\n${after}`);
    const starts = [...whole.keys()].filter((index) => index % step === 0);
    const parts = new Parts(
      Readable.from(starts.map((at) => whole.subarray(at, at + step))),
      "mark",
    );
    let taken = "";
    expect(await parts.untilMark((bytes) => (taken += bytes.toString()))).toBe("exited 3");
    expect([taken, (await buffer(parts.rest())).toString()]).toEqual([before, after]);
  });
  await fc.assert(property, { seed: 7 });
});

test("Slurm's keys are refused under another back end", async () => {
  const rig = makeRig({ "rig.yaml": rigYaml(undefined, { sandbox: { memory: "4G" } }) });
  const { stdout, stderr } = await rig.cli("validate");
  expect(stdout + stderr).toContain('only Slurm heeds "memory"');
});
