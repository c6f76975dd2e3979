import fc from "fast-check";
import Handlebars from "handlebars";
import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../src/core/json.ts";
import { evaluate, shapesOf, text, untyped, value } from "./support.ts";

describe("text", () => {
  test.each<[string, JsonObject, string]>([
    ["{{a}}{{b}}", { a: 1, b: 2 }, "12"],
    ["{{{a}}}{{{b}}}", { a: 1, b: 2 }, "12"],
    ["{{a}} {{b}}", { a: { x: [1] }, b: ["p", "q"] }, '{"x":[1]} ["p","q"]'],
    ["{{a}}|{{b}}|{{c}}|{{c.d.e}}", { a: 0, b: false, c: null }, "0|false||"],
    [
      "{{log}} {{json}} {{lookup}} {{length}}",
      { log: 1, json: 2, lookup: 3, length: 4 },
      "1 2 3 4",
    ],
    ["\\{{a}} \\{{(day 1)}} {{! unsaid }}{{a}}", { a: 1 }, "{{a}} {{(day 1)}} 1"],
    ['{"a":{{a}} }', { a: 1 }, '{"a":1 }'],
    ["{{a.[0]}} {{a.length}} {{b.[x y]}}", { a: ["p"], b: { "x y": 2 } }, "p 1 2"],
    ["a\n{{#if a}}\n  b\n{{else}}\nc\n{{/if}}\n\nd {{~a~}} e", { a: 1 }, "a\n  b\n\nd1e"],
    ["{{#if a}}1{{else if b}}2{{else}}3{{/if}}", { a: 0, b: {} }, "2"],
    [
      "{{#each a}}1{{else}}{{b}}{{/each}}{{#with c}}1{{else}}2{{/with}}",
      { a: [], b: 0, c: null },
      "02",
    ],
  ])("%j of %j", (source, values, expected) => {
    expect(text(source, values)).toBe(expected);
  });

  test("data arrives byte for byte, and is never taken for a template", () => {
    const unit = fc.constantFrom(..."<>&\"'=`\\\n\r$ é😀", "{{date}}", "{{", "}}", "{{#if", "$&");
    const property = fc.property(fc.string({ unit }), (data) => {
      const values = { data, list: [data], date: "2027-01-01" };
      const source = '{{data}}|{{#each list}}{{this}}{{/each}}|{{join list}}|{{or data ""}}';
      expect(text(source, values)).toBe([data, data, data, data].join("|"));
      expect(value("{{data}}", values)).toBe(data);
    });
    fc.assert(property, { seed: 9, examples: [[`it's "a" < b {{date}}`]] });
  });

  test("nothing is found on a prototype, and data may use any key", () => {
    const values = JSON.parse(
      '{"a":{},"b":[{"toString":1,"__proto__":2,"c":["x"]}]}',
    ) as JsonObject;
    const inherited = "{{a.constructor}}{{a.__proto__}}{{b.map}}{{#with a}}{{valueOf}}{{/with}}";
    expect(text(inherited, values, untyped(values))).toBe("");
    const owned = "{{#each b}}{{#each c}}{{../toString}}{{../__proto__}}{{/each}}{{/each}}";
    expect(text(owned, values, untyped(values))).toBe("12");
  });

  test("blocks and white space come out as Handlebars renders them", () => {
    const values = { word: "w", list: ["p", "q"], empty: [] };
    const leaf = fc.constantFrom("x", " ", "\n", "{{@root.word}}", "{{~@root.word~}}", "{{! c }}");
    const name = fc.constantFrom("if", "unless", "each", "with");
    const subject = fc.constantFrom("list", "empty");
    const { body } = fc.letrec<{ body: string; block: string }>((tie) => ({
      body: fc
        .array(fc.oneof({ maxDepth: 2 }, leaf, leaf, tie("block")), { maxLength: 5 })
        .map((parts) => parts.join("")),
      block: fc
        .tuple(name, subject, tie("body"), tie("body"))
        .map(([name, of, yes, no]) => `{{#${name} @root.${of}}}${yes}{{else}}${no}{{/${name}}}`),
    }));
    const property = fc.property(body, (source) => {
      expect(text(source, values)).toBe(Handlebars.compile(source)(values));
    });
    fc.assert(property, { seed: 10, numRuns: 200 });
  });
});

describe.each([
  ["known", shapesOf],
  ["unknown", untyped],
])("names in blocks, with %s shapes", (_, shapes) => {
  const values = {
    date: "D",
    name: "outer",
    "this-week": "W",
    tags: ["a", "b"],
    ages: { ada: 3, bo: 4 },
    people: [{ name: "Ada", pets: [{ kind: "cat" }] }],
  };
  test.each([
    ["{{#each people}}{{name}} {{date}} {{../name}} {{@root.name}}{{/each}}", "Ada D outer outer"],
    ["{{#each people}}{{#each pets}}{{kind}} {{name}} {{date}}{{/each}}{{/each}}", "cat Ada D"],
    ["{{#each tags}}{{#each tags}}{{../this}}{{this}} {{/each}}{{/each}}", "aa ab ba bb "],
    ["{{#each tags}}{{#each tags}}{{@../index}}{{@index}} {{/each}}{{/each}}", "00 01 10 11 "],
    ["{{#each tags}}{{@first}}{{#unless @last}},{{/unless}}{{/each}}", "true,false"],
    ["{{#each tags}}{{#with date}}{{@index}}{{.}}{{/with}}{{/each}}", "0D1D"],
    ["{{#each tags}}{{#if date}}{{this}}{{../date}}{{/if}}{{/each}}", "aDbD"],
    ["{{#each tags}}{{this-week}}{{/each}}", "WW"],
    ["{{#each ages as |age who|}}{{who}}={{age}} {{@key}};{{/each}}", "ada=3 ada;bo=4 bo;"],
    ["{{#each people as |name|}}{{#each pets}}{{name.name}}{{/each}}{{/each}}", "Ada"],
  ])("%s", (source, expected) => {
    expect(text(source, values, shapes(values))).toBe(expected);
  });
});

describe("values", () => {
  test("exactly one {{…}} gives the value itself", () => {
    const property = fc.property(fc.jsonValue(), (data) => {
      expect(value("{{data}}", { data } as JsonObject)).toBe(data);
    });
    fc.assert(property, { seed: 11 });
  });

  test.each([
    ["{{list}}\n", [1]],
    [" {{word}}\n", " w\n"],
    ["{{count}}{{count}}", "22"],
    ["list: {{list}}", "list: [1]"],
    ["{{#if count}}{{count}}{{/if}}", "2"],
    ["{{passed.field}}", null],
    ["{{add count 1}}", 3],
    ["7", "7"],
  ])("%j is %j", (source, expected) => {
    expect(value(source, { list: [1], word: "w", count: 2, passed: null })).toEqual(expected);
  });

  test.each([
    ["verdict.approved", true],
    [" {{verdict.approved}} ", true],
    ["(not verdict.approved)", false],
    ["not verdict.approved", false],
    ["{{(not verdict)}}", false],
    ['(eq verdict.reason "{a} > (b)")', true],
  ])("the expression %j is %j", (source, expected) => {
    expect(evaluate(source, { verdict: { approved: true, reason: "{a} > (b)" } })).toBe(expected);
  });
});
