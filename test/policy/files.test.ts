import fc from "fast-check";
import { expect, test } from "vitest";
import { FilePolicy } from "../../src/policy/files.ts";
import { parseGlob } from "../../src/policy/glob.ts";

function policy(read: string[], write: string[], deny: string[] = []) {
  const allowed = { read: read.map(parseGlob), write: write.map(parseGlob) };
  return new FilePolicy(allowed, deny.map(parseGlob));
}

test("what is not listed is denied, and neither access implies the other", () => {
  const files = policy(["in/*"], ["out/*"]);
  expect(files.check("read", "in/a")).toBe("in/a");
  expect(files.check("write", "out/e\u0301")).toBe("out/é");
  expect(() => files.check("read", "out/a")).toThrow("add a pattern to files.read");
  expect(() => files.check("write", "in/a")).toThrow("add a pattern to files.write");
  expect(() => files.check("read", "IN/a")).toThrow("may not read");
});

test.each([
  ["secrets/**", "secrets/.env"],
  ["secrets", "secrets/deep/down"],
  ["secrets/**", "SECRETS/a"],
  ["Secrets/**", "secrets/a"],
  ["secrets/**", "ｓｅｃｒｅｔｓ/a"],
  ["secrets/**", "sec\u200brets/a"],
  ["café/*", "CAFE\u0301/a"],
  ["straße", "STRASSE"],
  ["οδος*", "ΟΔΟΣΑ"],
  ["[!a-z]*", "Upper"],
  ["?", "ß"],
  ["[Z-a]", "_"],
  ["［draft*", "［draft 1"],
])("the rule %s denies %s, whatever is allowed", (rule, path) => {
  const files = policy(["**"], ["**"], [rule]);
  for (const access of ["read", "write"] as const) {
    expect(() => files.check(access, path)).toThrow(`is denied by the rule "${rule}"`);
    expect(files.permits(access, path)).toBe(false);
    expect(files.permits(access, "other/file")).toBe(true);
  }
});

test("a denied name stays denied in any letter case and Unicode form", () => {
  const name = fc.string({ unit: fc.constantFrom(..."aKſßéÅσςǆﬁİя"), minLength: 1 });
  const form = fc.constantFrom("NFC", "NFD", "NFKC", "NFKD");
  const property = fc.property(name, form, fc.boolean(), (name, form, upper) => {
    const spelling = (upper ? name.toUpperCase() : name.toLowerCase()).normalize(form);
    expect(policy(["**"], [], [`${name}/**`]).permits("read", `${spelling}/a`)).toBe(false);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("a path is permitted exactly when its check passes", () => {
  const files = policy(["**"], [], ["b/**"]);
  const names = fc.array(fc.constantFrom("a", "b", "B", "..", ".", "", "a\n"), { maxLength: 3 });
  const property = fc.property(names, (names) => {
    const check = () => files.check("read", names.join("/"));
    if (files.permits("read", names.join("/"))) expect(check()).toBe(names.join("/"));
    else expect(check).toThrow();
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});
