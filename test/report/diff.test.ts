import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedDiff } from "../../src/report/diff.ts";

const numbered = (word: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");

test("a change comes with three lines of context and its true line numbers", () => {
  const before = numbered("line", 20);
  expect(unifiedDiff("a.md", before, before.replace("line 10", "ten"))).toBe(
    "--- a/a.md\n+++ b/a.md\n@@ -7,7 +7,7 @@\n line 7\n line 8\n line 9\n" +
      "-line 10\n+ten\n line 11\n line 12\n line 13\n",
  );
});

test("created, deleted, empty and unchanged files", () => {
  expect(unifiedDiff("a", undefined, "x\n")).toBe("--- /dev/null\n+++ b/a\n@@ -0,0 +1,1 @@\n+x\n");
  expect(unifiedDiff("a", "x\n", undefined)).toBe("--- a/a\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-x\n");
  expect(unifiedDiff("a", undefined, "")).toBe("--- /dev/null\n+++ b/a\n");
  expect(unifiedDiff("a", "x", Buffer.from("x"))).toBe("");
});

test("applying the diff to the old text gives the new text", () => {
  const text = fc.string({ unit: fc.constantFrom("a\n", "b\n", "\n", "a", "é"), maxLength: 12 });
  fc.assert(
    fc.property(text, text, text, text, (start, old, fresh, end) => {
      const [before, after] = [start + old + end, start + fresh + end];
      fc.pre(before !== after);
      expect(applyPatch(before, unifiedDiff("f", before, after))).toBe(after);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("two huge files with nothing in common hide no line", () => {
  for (const count of [5000, 200_000]) {
    const lines = unifiedDiff("f", numbered("old", count), numbered("new", count)).split("\n");
    expect(lines.filter((line) => line.startsWith("-old "))).toHaveLength(count);
    expect(lines.filter((line) => line.startsWith("+new "))).toHaveLength(count);
  }
});

test("one change in a huge file is a small diff", () => {
  const before = numbered("line", 400_000);
  expect(unifiedDiff("f", before, before.replace("line 200000", "x"))).toContain(
    "@@ -199997,7 +199997,7 @@",
  );
});

test("maxLines says what it left out", () => {
  expect(unifiedDiff("f", undefined, numbered("n", 10), { maxLines: 3 })).toMatch(
    /\+n 2\n\\ 8 more lines left out\n$/,
  );
});

test("control characters neither hide a line nor reach the terminal", () => {
  expect(unifiedDiff("f\n+x", "ok\n", "ok\r\n\0\x1b[2Kpay\n")).toBe(
    "--- a/f\\n+x\n+++ b/f\\n+x\n@@ -1,1 +1,2 @@\n-ok\n+ok\\u000d\n+\\u0000\\u001b[2Kpay\n",
  );
});

test("binary content is named, and text that replaces it is shown", () => {
  expect(unifiedDiff("f", Buffer.from([0xff, 0xfe]), "text\n")).toContain(
    "\\ The old content is binary (2 B)\n@@ -0,0 +1,1 @@\n+text\n",
  );
});
