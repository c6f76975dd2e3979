import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanPath, flawIn, lineage } from "../../src/policy/path.ts";

test.each([
  ["", "is empty"],
  ["/etc/hosts", "is absolute"],
  ["../a", "climbs"],
  ["out/../secrets/a", "climbs"],
  ["./a", 'empty or "." part'],
  ["a//b", 'empty or "." part'],
  ["a/", 'empty or "." part'],
  ["a\\b", "backslash"],
  ["a\nb", "control character"],
  ["a\0b", "control character"],
  ["a\u202eb", "control character"],
  ["a\ud800", "control character"],
  ["é".repeat(128), "name over 255 bytes"],
  ["a/".repeat(512) + "a", "over 1024 bytes"],
])("path %# is refused", (path, words) => {
  expect(() => cleanPath(path)).toThrow(words);
});

test.each([".env", "..a/b..", "d (1)/it's #2.md", "日記/😀.md"])("%s is kept as it is", (path) => {
  expect(cleanPath(path)).toBe(path);
});

test("a path that is accepted has one spelling, inside its folder", () => {
  const unit = fc.constantFrom(
    "a",
    "b",
    ".",
    "..",
    "/",
    "/",
    "\\",
    " ",
    "é",
    "e\u0301",
    "．",
    "\n",
  );
  const sound = fc.string({ unit }).filter((path) => !flawIn(path));
  const property = fc.property(sound, (path) => {
    const clean = cleanPath(path);
    expect(posix.resolve("/state", clean)).toBe(`/state/${clean}`);
    expect(cleanPath(path.normalize("NFD"))).toBe(clean);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test("a lineage runs from the top folder down", () => {
  expect(lineage("a/b/c")).toEqual(["a", "a/b", "a/b/c"]);
});
