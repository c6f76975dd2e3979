import fc from "fast-check";
import { expect, test } from "vitest";
import { listOf, NUMBER, TEXT } from "../../src/core/shape.ts";
import { expression, textTemplate, valueTemplate } from "../../src/template/template.ts";
import { complaints, fail, shapesOf } from "./support.ts";

const VALUES = {
  date: "2027-03-01",
  move: { letter: "Dear", score: 7, tags: ["a"] },
  entries: [{ path: "a.md", text: "A" }],
};

test.each([
  ["a\n\n{{move.leter}}", /^3: move.leter: move has no field "leter". Did you mean "letter"\?$/],
  ["{{mvoe.letter}}", /^1: "mvoe" is not the id of an earlier step.*Did you mean "move"/],
  ["{{#if move.scor}}{{/if}}", /^1: .*Did you mean "score"/],
  ["{{#each entrys}}{{text}}{{/each}}", /^1: .*Did you mean "entries"/],
  ["{{#each entries}}\n{{txt}}\n{{/each}}", /^2: .*Did you mean "text"/],
  ["{{#each entries as |entry|}}{{entry.pth}}{{/each}}", /Did you mean "path"/],
  ["{{#each entries}}{{else}}\n{{text}}{{/each}}", /^2: "text" is not/],
  ["{{(day\n-1)\n}}{{dat}}", /^3: .*Did you mean "date"/],
  ["{{entries.text}}", /It is a list: use #each/],
  ["{{date.year}}", /It is text/],
  ["{{move.constructor}}", /has no field "constructor"/],
  ["{{toString}}", /"toString" is not the id/],
  ["{{#each date}}{{/each}}", /#each needs a list, but this is text/],
  ["{{../date}}", /climbs out of the template/],
  ["{{this}}", /needs a name after it/],
  ["{{@index}}", /@index is not known here/],
  ["{{#each entries}}{{@../index}}{{/each}}", /@..\/index is not known here/],
  ["{{lenght move.tags}}", /"lenght" is not a helper.*Did you mean "length"/],
  ["{{lookup move date}}", /"lookup" is not a helper/],
  ["{{gt move.score}}", /wrong arguments for gt/],
  ["{{join move.tags with=1}}", /wrong arguments for join/],
  ["{{add move.letter date}}", /add cannot take text/],
  ["{{#move}}{{/move}}", /must be #if, #unless, #each or #with/],
  ["{{#if move.score includeZero=true}}{{/if}}", /with one value/],
  ["{{> header}}", /partials and decorators are not supported/],
  ['a\n{"a":{{date}}}', /^2: the template breaks off.*write "}} }" for "}}}"/],
  ["{{#if date}}\nopen", /^2: the template breaks off/],
  ["\n{{#if date}}\n{{/each}}", /^2: if doesn't match each/],
])("%j draws one complaint, before any run", (source, words) => {
  expect(complaints(source, VALUES)).toEqual([expect.stringMatching(words)]);
});

test("every mistake is reported in one pass, also in a branch never taken", () => {
  const heard = complaints("{{a}}\n{{#if false}}\n{{b}}\n{{/if}}{{move.c}}", VALUES);
  expect(heard.map((complaint) => complaint[0])).toEqual(["1", "3", "4"]);
});

test("a value's complaint has its line", () => {
  expect(complaints("\n\n{{dat}}\n", VALUES, valueTemplate)).toEqual([expect.stringMatching(/^3/)]);
});

test.each(["move.score > 7", "!move", "date && move", "{{date}} {{move}}"])(
  "the expression %s is pointed to helpers",
  (source) => {
    expect(complaints(source, VALUES, expression)).toEqual([
      expect.stringContaining("Use helpers"),
    ]);
  },
);

test("blocks nested too deep are refused", () => {
  const source = "{{#if date}}".repeat(65) + "{{/if}}".repeat(65);
  expect(complaints(source, VALUES)).toEqual([expect.stringContaining("more than 64 deep")]);
});

test.each([
  ["plain", []],
  ["{{day -1}}", ["date"]],
  ["{{#each entries}}{{text}}{{move.score}}{{/each}}", ["entries", "move"]],
])("%j depends on %j", (source, names) => {
  expect([...textTemplate(source, shapesOf(VALUES), fail).uses]).toEqual(names);
});

test.each([
  ["{{move.tags}}", listOf(TEXT)],
  ["{{or move.score 0}}", NUMBER],
  ["{{move.score}}%", TEXT],
])("%s has its shape", (source, shape) => {
  expect(valueTemplate(source, shapesOf(VALUES), fail).shape).toEqual(shape);
});

test("any source either draws a complaint with a line, or renders", () => {
  const words = '( ) . ../ @ this move entries date not json 1 null " # ^ > * & ~ as |a| = else';
  const inside = fc.string({ unit: fc.constantFrom(" ", ...words.split(" ")), maxLength: 4 });
  const tag = inside.map((words) => `{{${words}}}`);
  const source = fc.oneof(
    tag,
    tag.map((inner) => `\n{{#each entries}}${inner}{{/each}}`),
  );
  const property = fc.property(source, (source) => {
    const heard = complaints(source, VALUES);
    for (const complaint of heard) expect(complaint).toMatch(/^[12]: /);
    if (heard.length > 0) return;
    expect(textTemplate(source, shapesOf(VALUES), fail).render(VALUES)).toBeTypeOf("string");
  });
  fc.assert(property, { seed: 12, numRuns: 3000 });
});
