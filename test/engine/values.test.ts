import { expect, test } from "vitest";
import { answer, says } from "../support/model-server.ts";
import { makeRig } from "../support/rig.ts";
import { job, served } from "./support.ts";

const rigOf = (...steps: object[]) => makeRig({ "jobs/a.yaml": job(steps) });
const problemsOf = async (...steps: object[]) =>
  (await rigOf(...steps).json("validate")).problems.map(({ message }: Error) => message);
const asking = (properties: object, more: object = {}) => ({
  id: "x",
  ask: { text: "go", schema: { properties, ...more } },
});

test.each([
  [0, '{"n":1}\n{"n":2}\n'],
  [1, '{"n":2}\n'],
  [2, ""],
])("a list that is written to a .jsonl file is a line for each item (%i)", async (least, text) => {
  const rig = rigOf(
    { id: "all", read: { path: "r.jsonl" } },
    { id: "some", pick: { items: "{{all.json}}", where: `(gt item.n ${least})` } },
    { write: { path: "r.jsonl", json: "{{some}}" } },
  );
  rig.edit({ "r.jsonl": '{"n": 1}\n{"n": 2}\n' });
  await rig.cli("run a");
  expect(rig.state("r.jsonl")).toBe(text);
});

test("a key is a template too", async () => {
  const keyed = (key: string) => ({ write: { path: "o.json", json: { [key]: 1 } } });
  const rig = rigOf(keyed("of {{job}}"));
  await rig.cli("run a");
  expect(JSON.parse(rig.state("o.json")!)).toEqual({ "of a": 1 });
  expect(await problemsOf(keyed("{{nope}}"))).toEqual([expect.stringContaining('"nope"')]);
});

test.each([
  { type: ["object", "null"] },
  { anyOf: [{ type: "object" }, { type: "null" }] },
  { anyOf: [{}, { type: "null" }] },
  { anyOf: [{ $ref: "#" }, { type: "null" }] },
])("a field of %j may be used", async (meta) => {
  expect(await problemsOf(asking({ meta }), { done: "{{x.meta.meta}}" })).toEqual([]);
});

test.each([
  { anyOf: [{ properties: { author: {} } }, { type: "null" }] },
  { type: "object", properties: { author: {} }, anyOf: [{ required: ["author"] }, {}] },
])("a slip in a field of %j is still found", async (meta) => {
  expect(await problemsOf(asking({ meta }), { done: "{{x.meta.autor}}" })).toEqual([
    expect.stringContaining('Did you mean "author"'),
  ]);
});

test.each([
  [{ append: { path: "{{date}}.json", json: 1 } }, "appending would break"],
  [{ if: '(gt x.n "7")', done: "high" }, "cannot compare a number with text"],
  [{ ask: { text: "go", schema: { $ref: "#/$defs/100%" } } }, "has nothing at"],
])("validate refuses %j", async (step, words) => {
  expect(await problemsOf(asking({ n: { type: "number" } }), step)).toEqual([
    expect.stringContaining(words),
  ]);
});

test("a discriminator is accepted, and is kept off the wire", async () => {
  const choice = (kind: string) => ({
    type: "object",
    properties: { kind: { const: kind } },
    required: ["kind"],
  });
  const pet = { oneOf: [choice("cat"), choice("dog")], discriminator: { propertyName: "kind" } };
  const rig = await served(() => answer({ pet: { kind: "cat" } }), {
    "jobs/a.yaml": job([asking({ pet }), { done: "{{x.pet.kind}}" }]),
  });
  expect((await rig.json("run a")).reason).toBe("cat");
  expect(JSON.stringify(rig.requests[0].body.response_format)).not.toContain('"discriminator"');
});

test("an answer's long id keeps every digit", async () => {
  const rig = await served(() => says('```json\n{"id": 1234567890123456789}\n```'), {
    "jobs/a.yaml": job([asking({ id: { type: "integer" } }), { done: "{{x.id}}" }]),
  });
  expect((await rig.json("run a")).reason).toBe("1234567890123456789");
});
