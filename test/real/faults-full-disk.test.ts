import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CRONRIG, makeRig, type TestRig } from "../support/rig.ts";
import { checkCounter, COUNTER_JOB, COUNTER_SEEDS } from "./support/counter.ts";

const PAGE_BYTES = 4096;
const MOUNT = 'mount -t tmpfs -o size=1m,nr_inodes=400 tmpfs "$0" && echo mounted && exec cat';

/** Puts the rig's root on a tmpfs in a mount namespace, which ends with the test. */
async function onSmallDisk(rig: TestRig) {
  const mount = join(rig.base, "small");
  mkdirSync(mount);
  const holder = execa("unshare", ["--map-root-user", "--mount", "sh", "-c", MOUNT, mount], {
    reject: false,
  });
  onTestFinished(() => void holder.kill());
  await Promise.race([
    once(holder.stdout, "data"),
    holder.then(({ stderr }) => Promise.reject(new Error(`no tmpfs: ${stderr}`))),
  ]);
  const enter = [`--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const places = ["--rig", rig.dir, "--root", join(mount, "root")];
  return {
    /** The mount, as this process can reach it. */
    dir: `/proc/${holder.pid}/root${mount}`,
    cli: (...words: string[]) =>
      execa("nsenter", [...enter, process.execPath, CRONRIG, ...words, ...places], {
        env: { PATH: process.env.PATH, HOME: rig.home },
        extendEnv: false,
        reject: false,
      }),
  };
}

// Each fills the disk, and gives the means to free the least amount.
function useUpBytes(dir: string) {
  const ballast = join(dir, "ballast");
  expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 21))).toThrow("ENOSPC");
  return () => truncateSync(ballast, statSync(ballast).size - PAGE_BYTES);
}

function useUpInodes(dir: string) {
  let count = 0;
  expect(() => {
    for (; ; count++) writeFileSync(join(dir, `ballast-${count}`), "");
  }).toThrow("ENOSPC");
  return () => rmSync(join(dir, `ballast-${--count}`));
}

test.each([
  ["bytes", useUpBytes],
  ["inodes", useUpInodes],
])("a disk with no %s left gives a clear error until there is room", async (_, fill) => {
  const rig = makeRig({ "jobs/a.yaml": COUNTER_JOB, ...COUNTER_SEEDS });
  const disk = await onSmallDisk(rig);
  const root = join(disk.dir, "root");
  expect(await disk.cli("run", "a")).toMatchObject({ exitCode: 0 });

  const freeALittle = fill(disk.dir);
  let refusals = 0;
  for (; refusals < 90; refusals++) {
    const { exitCode, stdout, stderr } = await disk.cli("run", "a");
    if (exitCode === 0) break;
    expect(stdout + stderr).toMatch(/small\/root\/\S+: the disk is full\. Free some space/);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(checkCounter(root)).toHaveLength(1);
    // Each try leaves a journal, so one unit would never be enough.
    freeALittle();
    freeALittle();
  }

  expect(refusals).toBeGreaterThan(5);
  expect(checkCounter(root)).toHaveLength(2);
  expect(readdirSync(join(root, "staging"))).toEqual([]);
  const verdict = JSON.parse((await disk.cli("verify", "--json")).stdout);
  expect(verdict).toMatchObject({ ok: true, edits: [] });
});

test.each([
  ["bytes", useUpBytes, /has .* free\. Free some space/],
  ["inodes", useUpInodes, /has room for .* more files/],
])("status warns when few %s are left", async (_, fill, warning) => {
  const rig = makeRig({ "jobs/a.yaml": COUNTER_JOB, ...COUNTER_SEEDS });
  const disk = await onSmallDisk(rig);
  await disk.cli("run", "a");
  expect(await disk.cli("status")).toMatchObject({ exitCode: 0 });
  const free = fill(disk.dir);
  for (let count = 0; count < 10; count++) free();
  expect(await disk.cli("status")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(warning),
  });
});
