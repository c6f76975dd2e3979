import { expect, test, vi } from "vitest";
import { sha256 } from "../../src/core/hash.ts";
import { changesOf } from "../../src/report/changes.ts";
import { wholePath } from "../../src/store/versions.ts";
import { append, harbour, write } from "./support.ts";

test("a run's diffs stay its own after later runs, and hold only state that changed", () => {
  const { root, record } = harbour();
  record("a", "03-11T07:00", { changes: [write("x", "one\n"), write("same", "s")] });
  const run = record("a", "03-12T07:00", { changes: [write("x", "two\n"), write("same", "s")] });
  record("a", "03-13T07:00", { changes: [write("x", "three\n")] });
  expect(changesOf(root, run)).toEqual([
    { path: "x", diff: "--- a/x\n+++ b/x\n@@ -1,1 +1,1 @@\n-one\n+two\n" },
  ]);
});

test("an append is shown without reading the file", () => {
  const { root, record } = harbour();
  record("a", "03-11T07:00", { changes: [write("log", "old\n".repeat(100_000))] });
  const run = record("a", "03-12T07:00", { changes: [append("log", "new\n")] });
  const read = vi.spyOn(root, "read");
  expect(changesOf(root, run)[0]?.diff).toBe("--- a/log\n+++ b/log\n@@ appended @@\n+new\n");
  expect(Math.max(...read.mock.results.map(({ value }) => value?.length ?? 0))).toBeLessThan(4096);
});

test.each([
  ["written whole", [write("other", "a\nb\nc\n")]],
  ["reached by another append", [write("other", "a\n"), append("other", "b\nc\n")]],
])("an append whose result was first %s", (_, earlier) => {
  const { root, record } = harbour();
  for (const [hour, change] of [...earlier, write("log", "a\nb\n")].entries()) {
    record("a", `03-11T0${hour}:00`, { changes: [change] });
  }
  const run = record("a", "03-12T07:00", { changes: [append("log", "c\n")] });
  expect(changesOf(root, run)[0]?.diff).toMatch(/@@\n\+c\n$/);
});

test("a version that is gone or too large is said to be so", () => {
  const { root, record } = harbour();
  const first = record("a", "03-11T07:00", { changes: [write("x", "one\n")] });
  const second = record("a", "03-12T07:00", { changes: [write("x", "two\n")] });
  expect(changesOf(root, first, { maxBytes: 3 })[0]?.diff).toContain(
    "Too large to show here (4 B)",
  );
  root.remove(wholePath(sha256("one\n")));
  expect(changesOf(root, first)[0]?.diff).toContain("This version is no longer kept");
  expect(changesOf(root, second)[0]?.diff).toContain("The version before is no longer kept");
});
