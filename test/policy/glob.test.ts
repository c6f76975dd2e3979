import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { parseGlob } from "../../src/policy/glob.ts";

const joined = (name: fc.Arbitrary<string>) =>
  fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

test.each([
  ["secrets/**", ["secrets/.env", "secrets/a/.b/c"], ["secrets", "secrets2/a", "a/secrets/b"]],
  ["secrets/", ["secrets/a/b"], ["secrets"]],
  ["./*.env", [".env", "a.env"], ["a/b.env", "aXenv"]],
  ["**/*.env", [".env", ".a/b/c.env"], ["a.env/b"]],
  ["a/**/b", ["a/b", "a/x/y/b"], ["ab", "a/xb"]],
  ["d (1)/**", ["d (1)/a"], ["d 1/a"]],
  ["?.md", ["😀.md"], [".md", "ab.md"]],
  ["[!a-c]", ["d", "!"], ["b"]],
  ["a[.-0]b", ["a.b"], ["a/b"]],
  ["[ab]+", ["a+"], ["aa"]],
  ["[[]id]/[{]", ["[id]/{"], ["i/{"]],
  ["{a,b/{c,d}}.md{,.old}", ["a.md", "b/d.md.old"], ["b.md", "c.md"]],
  ["e\u0301*", ["é"], ["e"]],
])("%s matches %j and not %j", (pattern, matched, missed) => {
  const glob = parseGlob(pattern);
  expect([...matched, ...missed].filter((path) => glob.matches(path))).toEqual(matched);
});

test.each([
  ["", "is empty"],
  ["!secret/**", "List it under deny"],
  ["/secrets/**", "is absolute"],
  ["../*", "climbs"],
  ["{..,a}/b", "climbs"],
  ["notes/**.md", "notes/**/*.md"],
  ["{a,b", "no choice"],
  ["{1..12}", "no choice"],
  ["[ab", "not closed"],
  ["[z-a]", "falling range z-a"],
  ["{a,b}".repeat(40), "over 256 choices"],
])("%j is refused with: %s", (pattern, words) => {
  expect(() => parseGlob(pattern)).toThrow(words);
});

test("a character with no meaning in a pattern stands for itself, also beside a wildcard", () => {
  const unit = fc.constantFrom(..."a.+$^()|\"'#@!,-]} é😀");
  const property = fc.property(fc.string({ unit }), fc.string({ unit }), (name, other) => {
    const glob = parseGlob(`x${name}/*`);
    expect(glob.matches(`x${name}/file`)).toBe(true);
    expect(glob.matches(`x${other}/file`)).toBe(name === other);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

test("plain patterns match as picomatch's do, and only within their base and depth", () => {
  const names = ["a", "b", "*", "**", "?", "a*", "*b", "?b", "[ab]", "[a-b]b", "{a,ab}", "{a,b/b}"];
  const paths = fc.array(joined(fc.constantFrom("a", "b", "ab", "bb", ".b")), { minLength: 20 });
  const property = fc.property(joined(fc.constantFrom(...names)), paths, (pattern, paths) => {
    const glob = parseGlob(pattern);
    // For picomatch, x/** may also match x itself.
    const theirs = picomatch(pattern.replace(/\*\*$/, "**/*"), { dot: true });
    const matched = paths.filter((path) => glob.matches(path));
    expect(matched).toEqual(paths.filter((path) => theirs(path)));
    for (const path of matched) {
      expect(path.startsWith(glob.base)).toBe(true);
      expect(path.slice(glob.base.length).split("/").length).toBeLessThanOrEqual(glob.depth);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

test.each([
  ["a/b.md", "a/", 1],
  ["a/b/*/c", "a/b/", 2],
  ["**/a", "", Infinity],
])("%s is looked for in %j, %d deep", (pattern, base, depth) => {
  expect(parseGlob(pattern)).toMatchObject({ base, depth });
});
