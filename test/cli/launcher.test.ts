import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EXECUTABLE } from "../../scripts/build/files.ts";

/** The built launcher, beside a main bundle of the test's own. */
function install(code: string) {
  const folder = mkdtempSync(join(tmpdir(), "cronrig launcher #"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const at = (...names: string[]) => join(folder, ...names);
  copyFileSync(EXECUTABLE, at("cronrig.cjs"));
  writeFileSync(at("main.cjs"), `// first\n${code}`);
  return {
    at,
    caches: () => readdirSync(at("cache")).map((name) => at("cache", name)),
    run(...words: string[]) {
      const args = [at("cronrig.cjs"), ...words];
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
      return { status, output: stdout + stderr };
    },
  };
}

const printed = (text: string) => ({ status: 0, output: `${text}\n` });

test("an operator's ES module loads without a warning, cold and from the cache", () => {
  const { at, caches, run } = install(`
    const { importFile } = require("#import-file");
    importFile(__dirname + "/job.mjs").then((job) => console.log(job.default));`);
  writeFileSync(at("job.mjs"), 'export default await Promise.resolve("loaded");');

  expect(run("fire")).toEqual(printed("loaded"));
  const { ino } = statSync(caches()[0]!);
  expect(run("fire")).toEqual(printed("loaded"));
  // A rejected cache would have been replaced.
  expect(caches().map((path) => statSync(path).ino)).toEqual([ino]);
});

test("a new bundle of the same length never runs the old one's cache", () => {
  const { at, run } = install('console.log("old")');
  run("fire");
  writeFileSync(at("main.cjs"), '// other\nconsole.log("new")');
  expect(run("fire")).toEqual(printed("new"));
});

test.each([0, 10, 200])("a cache cut to %i bytes is replaced", (length) => {
  const { caches, run } = install('console.log("ran")');
  run("fire");
  const cache = caches()[0]!;
  writeFileSync(cache, readFileSync(cache).subarray(0, length));
  expect(run("fire")).toEqual(printed("ran"));
  expect(statSync(cache).size).toBeGreaterThan(length);
});

test("a cache that cannot be written is no error", () => {
  const { at, run } = install('console.log("ran")');
  writeFileSync(at("cache"), "not a folder");
  expect(run("fire")).toEqual(printed("ran"));
});

test("a command that fails keeps its exit code and leaves no cache", () => {
  const { at, run } = install("process.exitCode = 3");
  expect(run("fire").status).toBe(3);
  expect(existsSync(at("cache"))).toBe(false);
});

test("a heavy library is run once, however often it is required", () => {
  const { at, run } = install('require("#vendor/big"); console.log(require("#vendor/big").size)');
  mkdirSync(at("vendor"));
  writeFileSync(at("vendor/big.cjs"), '// big\nconsole.log("read"); exports.size = 9');
  expect(run("fire")).toEqual(printed("read\n9"));
});
