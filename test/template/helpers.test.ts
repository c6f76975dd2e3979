import { expect, test } from "vitest";
import { evaluate, text, untyped } from "./support.ts";

const VALUES = {
  date: "2028-03-01",
  seven: 7,
  word: "né😀",
  none: null,
  empty: [],
  list: ["a", 1, { b: 2 }],
  pair: { a: 1, b: [2] },
  swapped: { b: [2], a: 1 },
};

test.each([
  ["(eq pair swapped)", true],
  ['(eq seven "7")', false],
  ["(eq none.field null)", true],
  ["(ne pair list)", true],
  ["(gt seven 7)", false],
  ["(gte seven 7)", true],
  ["(lt seven 10)", true],
  ["(lte none 7)", false],
  ["(lt (day -1) date)", true],
  ["(and seven word pair)", true],
  ["(and seven empty)", false],
  ["(or none empty word)", "né😀"],
  ["(or none 0)", 0],
  ["(add seven -1 0.5)", 6.5],
  ["(length word)", 3],
  ["(length pair)", 2],
  ["(length none)", 0],
  ["(join list)", 'a, 1, {"b":2}'],
  ['(join list "")', 'a1{"b":2}'],
  ["(json word)", '"né😀"'],
  ["(json none.field)", "null"],
  ["(day -1)", "2028-02-29"],
])("%s is %j", (source, expected) => {
  expect(evaluate(source, VALUES)).toEqual(expected);
});

test.each([
  [false, false],
  [null, false],
  [0, false],
  ["", false],
  [[], false],
  ["0", true],
  [[0], true],
  [{}, true],
])("%j counts as %j everywhere", (x, truth) => {
  const source = "{{#if x}}a{{/if}}{{#with x}}b{{/with}}{{#unless x}}c{{/unless}} {{not x}}";
  expect(text(source, { x })).toBe(truth ? "ab false" : "c true");
});

test.each([
  ["{{add none 1}}", "Give it a default, as in (or value 0)"],
  ["{{add word 1}}", "add needs numbers"],
  ['{{gt seven "3"}}', "two numbers or two texts"],
  ["{{length seven}}", "length needs a list, but got 7"],
  ["{{join pair}}", "join needs a list"],
  ["{{day 0.5}}", "a whole number of days"],
  ["{{#each word}}{{/each}}", "#each needs a list"],
])("%s fails the run, where only the run can tell", (source, words) => {
  expect(() => text(source, VALUES, untyped(VALUES))).toThrow(words);
});
