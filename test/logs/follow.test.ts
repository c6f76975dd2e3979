import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Cursor, follow } from "../../src/logs/follow.ts";
import { scratch } from "../support/rig.ts";

function logIn(dir: string, maxBytes: number) {
  const path = join(dir, "app.log");
  let cursor: Cursor | null = null;
  fs.writeFileSync(path, "");
  async function read() {
    const followed = await follow(dir, "app.log", cursor, maxBytes);
    cursor = followed.cursor;
    return followed;
  }
  return { path, read };
}

/** As logrotate does it. The clock moves on, as it would between real rotations. */
function rotate(path: string, how: string, count: number) {
  for (let age = count; age >= 1; age--) {
    for (const ending of ["", ".gz"].filter((end) => fs.existsSync(`${path}.${age}${end}`))) {
      fs.renameSync(`${path}.${age}${ending}`, `${path}.${age + 1}${ending}`);
    }
  }
  const aside = how === "gzip" ? `${path}.1.gz` : `${path}.1`;
  if (how === "rename") fs.renameSync(path, aside);
  else
    fs.writeFileSync(
      aside,
      how === "gzip" ? gzipSync(fs.readFileSync(path)) : fs.readFileSync(path),
    );
  fs.utimesSync(aside, 2e9 + count, 2e9 + count);
  fs.writeFileSync(path, "");
}

test("whatever is written, rotated and read, each line is seen once and in order", async () => {
  const acts = fc.array(
    fc.constantFrom("write", "write", "write", "read", "rename", "copy", "gzip"),
    { maxLength: 30 },
  );
  const property = fc.asyncProperty(
    acts,
    fc.integer({ min: 16, max: 60 }),
    async (script, maxBytes) => {
      const { path, read } = logIn(scratch(), maxBytes);
      let [written, seen, rotations] = ["", (await read()).text, 0];
      for (const [index, act] of script.entries()) {
        if (act === "read") seen += (await read()).text;
        else if (act !== "write") rotate(path, act, (rotations += 1));
        else fs.appendFileSync(path, `lïne ${index}\n`);
        if (act === "write") written += `lïne ${index}\n`;
      }
      for (let last = await read(); (seen += last.text), last.behind > 0; last = await read());
      expect(seen).toBe(written);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
});

test("a writer that still has the renamed file loses nothing", async () => {
  const { path, read } = logIn(scratch(), 100);
  fs.appendFileSync(path, "one\n");
  await read();
  fs.renameSync(path, `${path}-20270301`);
  fs.appendFileSync(`${path}-20270301`, "tw");
  expect((await read()).text).toBe("");
  fs.appendFileSync(`${path}-20270301`, "o\n");
  fs.appendFileSync(path, "three\n");
  expect((await read()).text).toBe("two\nthree\n");
  fs.appendFileSync(`${path}-20270301`, "late\n");
  expect([(await read()).text, (await read()).text]).toEqual(["late\n", ""]);
});

test.each(["rename", "copy", "gzip"])("a line that repeats is new after a %s", async (how) => {
  const { path, read } = logIn(scratch(), 100);
  for (const round of [1, 2, 3]) {
    fs.appendFileSync(path, "ok\n");
    expect([(await read()).text, (await read()).text]).toEqual(["ok\n", ""]);
    rotate(path, how, round);
  }
});

test("a huge log is taken up near its end, and a long line is cut between characters", async () => {
  const { path, read } = logIn(scratch(), 20);
  fs.truncateSync(path, 2 ** 30);
  fs.appendFileSync(path, "old\nlast\n");
  expect((await read()).text).toBe("last\n");
  fs.appendFileSync(path, `${"日".repeat(10)}\n`);
  expect((await read()).text + (await read()).text).toBe(`${"日".repeat(10)}\n`);
});

test("only a plain file inside the folder is read", async () => {
  const [dir, outside] = [scratch(), join(scratch(), "secret")];
  fs.writeFileSync(outside, "x\n");
  fs.symlinkSync(outside, join(dir, "link"));
  await expect(follow(dir, "link", null, 100)).rejects.toThrow("leads out of");
  await expect(follow(dir, "none.log", null, 100)).rejects.toThrow("there is no plain file");
});
