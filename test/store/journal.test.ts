import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { journalWriter, readJournal } from "../../src/store/journal.ts";
import type { Root } from "../../src/store/root.ts";
import { journalPath } from "../../src/store/run-paths.ts";
import { SCALE, SEED } from "./support/faults.ts";
import { diskAfter, openRoot, runId } from "./support/world.ts";

const ID = runId("a");
const RUNS = { seed: SEED, numRuns: 200 * SCALE };
const NEWLINE = 10;

vi.setConfig({ testTimeout: 60_000 * SCALE });

const awkward = fc.constantFrom("\n", "\r\n", "\0", "\u2028", "\ud800", '"}\n{"sum":"');
const texts = fc.array(fc.oneof(fc.string({ unit: "binary" }), awkward), { minLength: 1 });

/** Writes one process's file, and gives its bytes and a way to replace them. */
function write(root: Root, messages: string[]) {
  const writer = journalWriter(root, ID);
  for (const message of messages) writer.write({ type: "error", message });
  writer.close();
  const path = journalPath(ID, readJournal(root, ID).files);
  function replace(bytes: Buffer) {
    root.remove(path);
    root.create(path, [bytes]);
  }
  return { path, bytes: Buffer.from(root.read(path) ?? ""), replace };
}

function read(root: Root) {
  const { entries, damage } = readJournal(root, ID);
  return { messages: entries.map((entry) => entry.type === "error" && entry.message), damage };
}

const linesIn = (bytes: Buffer) => bytes.filter((byte) => byte === NEWLINE).length;

test("files that are cut anywhere give their whole lines, in order, and no damage", () => {
  const files = fc.array(fc.tuple(texts, fc.nat(), fc.nat(40)), { maxLength: 12 });
  const property = fc.property(files, (processes) => {
    const root = openRoot(diskAfter()).claim();
    const messages = processes.flatMap(([written, position, zeros]) => {
      const { bytes, replace } = write(root, written);
      const cut = position % (bytes.length + 1);
      replace(Buffer.concat([bytes.subarray(0, cut)], cut + zeros));
      // A line that lacks only its newline is whole.
      return written.slice(0, linesIn(bytes.subarray(0, zeros > 0 ? cut : cut + 1)));
    });
    expect(read(root)).toEqual({ messages, damage: [] });
  });
  fc.assert(property, { ...RUNS, numRuns: 50 * SCALE });
});

test("a changed byte before the last line is reported with its line, and never believed", () => {
  const flip = fc.integer({ min: 1, max: 255 });
  const property = fc.property(texts, fc.nat(), flip, (written, position, mask) => {
    const root = openRoot(diskAfter()).claim();
    const { path, bytes, replace } = write(root, [...written, "last"]);
    const at = position % bytes.lastIndexOf(NEWLINE, -2);
    const line = linesIn(bytes.subarray(0, at)) + 1;
    bytes[at] ^= mask;
    replace(bytes);
    const { messages, damage } = read(root);
    expect(damage[0]).toEqual({ path, line });
    expect([...written, "last"]).toEqual(expect.arrayContaining(messages));
  });
  fc.assert(property, RUNS);
});

test("random bytes give no entry and no exception", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 500 }), (noise) => {
    const root = openRoot(diskAfter()).claim();
    write(root, ["replaced"]).replace(Buffer.from(noise));
    expect(read(root).messages).toEqual([]);
  });
  fc.assert(property, RUNS);
});
