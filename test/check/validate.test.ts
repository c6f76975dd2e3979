import { describe, expect, test } from "vitest";
import { type Files, makeRig, rigYaml, SAYING } from "../support/rig.ts";

async function problemsOf(files: Files) {
  const result = await makeRig({ "schemas/saying.yaml": SAYING, ...files }).json("validate");
  expect(result.exit).toBe(result.problems.length > 0 ? 2 : 0);
  expect(result.ok).toBe(result.problems.length === 0);
  return result.problems.map(
    ({ file, line, message }: Record<string, string>) => `${file}:${line}: ${message}`,
  );
}

/** Exactly these problems, each known by its place and a part of its words. */
async function expectProblems(files: Files, expected: [place: string, words: string][]) {
  const problems: string[] = await problemsOf(files);
  expect(problems).toEqual(expected.map(([, words]) => expect.stringContaining(words)));
  expect(problems.map((problem) => problem.split(": ")[0])).toEqual(expected.map(([at]) => at));
}

const text = (...lines: string[]) => `${lines.join("\n")}\n`;
const DONE = "steps: [{ done: nothing }]";
const ASK = "  - { id: said, ask: { text: Hello, schema: saying } }";

test("every slip gives its file, line and fix, once, in one pass", () =>
  expectProblems(
    {
      "jobs/a.yaml": text(
        "schedule: */5 * * * *",
        "timeuot: 5m",
        "after: [b]",
        "files:",
        "  write: [out.md]",
        "  deny:",
        "    - !secret/**",
        "steps:",
        ASK,
        '  - write: { path: out.md, text: "{{said.txet}}" }',
        "  - ask: { prompt: absent, schema: saying, max_tokens: 0 }",
      ),
      "jobs/b.yaml": text('schedule: "0 0 30 2 *"', "after: [a]", DONE),
    },
    [
      ["jobs/a.yaml:1", 'Quote it: "*/5 * * * *"'],
      ["jobs/a.yaml:2", 'Did you mean "timeout"?'],
      ["jobs/a.yaml:7", 'under deny: "secret/**"'],
      ["jobs/a.yaml:10", 'Did you mean "text"?'],
      ["jobs/a.yaml:11", "max_tokens is 0, but must be at least 1"],
      ["jobs/a.yaml:11", "there is no prompts/absent.md"],
      ["jobs/b.yaml:1", "30"],
      ["jobs/b.yaml:2", "a → b → a"],
    ],
  ));

test("the habits of other tools, and of pasting, are named", () =>
  expectProblems(
    {
      "jobs/a.yaml": text(
        'cron: "0 8 * * *"',
        "files: { read: [a.md], write: [a.md] }",
        "steps:",
        "  - name: first",
        "    read:",
        "    path: a.md",
        '  - write: { path: a.md, content: "{{first.text}}" }',
        '  - read: { path: "*.md" }',
        "  - ask: { prompt: Say hello, schema: saying }",
        "  - done: {{date}}",
      ),
      "jobs/b.yaml": text("```yaml", DONE, "```"),
      "jobs/c.yaml": text("description:\u00a0hello", DONE),
      "jobs/d.yaml": text("steps:", '  - done: "open', ""),
      "jobs/e.yaml": Buffer.from(DONE, "utf16le"),
      "jobs/f.yaml": text("window: 1h", "window: 2h", DONE),
    },
    [
      ["jobs/a.yaml:1", 'Did you mean "schedule"?'],
      ["jobs/a.yaml:4", 'Did you mean "id"?'],
      ["jobs/a.yaml:6", 'Indent further, under "read:"'],
      ["jobs/a.yaml:7", 'Did you mean "text"?'],
      ["jobs/a.yaml:8", 'use "glob"'],
      ["jobs/a.yaml:9", 'use "text"'],
      ["jobs/a.yaml:10", 'Quote it: "{{date}}"'],
      ["jobs/b.yaml:1", "Markdown fence"],
      ["jobs/c.yaml:1", "no-break space"],
      ["jobs/d.yaml:2", "Missing closing"],
      ["jobs/e.yaml:1", "Save it as UTF-8"],
      ["jobs/f.yaml:2", "given twice"],
    ],
  ));

test("a wrong rig.yaml does not hide what is wrong in the jobs", () =>
  expectProblems(
    {
      "rig.yaml": text(
        "name: test",
        "timezone: Berlin",
        "models:",
        "  default: { api: openai, model: m, api_key: KEY }",
      ),
      "jobs/a.yaml": text("window: 30", DONE),
    },
    [
      ["jobs/a.yaml:1", "a length of time"],
      ["rig.yaml:2", 'Did you mean "Europe/Berlin"?'],
      ["rig.yaml:4", 'Did you mean "key"?'],
    ],
  ));

test("files from Windows, and names with their folder and ending, are read as meant", async () => {
  const job = text("steps:", "  - ask: { prompt: prompts/p.md, schema: ./schemas/saying.yaml }");
  const windows = (source: string) => `\ufeff${source.replaceAll("\n", "\r\n")}`;
  const files = { "jobs/a.yml": windows(job), "prompts/p.md": windows("On {{date}}\n") };
  expect(await problemsOf(files)).toEqual([]);
});

describe("templates", () => {
  test("are checked in prompts and personas, against the step that uses them", () =>
    expectProblems(
      {
        "jobs/a.yaml": text(
          "vars: { tone: dry }",
          "variants: { one: {}, two: {} }",
          "steps:",
          ASK,
          "  - ask: { persona: voice, prompt: next, schema: saying }",
          "  - { id: later, done: the end }",
        ),
        "personas/voice.md": text("You are", "{{vars.tnoe}}."),
        "prompts/next.md": text("{{said.text}}", "", "{{later}}"),
      },
      [
        ["personas/voice.md:2", 'Did you mean "tone"? (used at jobs/a.yaml:5)'],
        ["prompts/next.md:3", '"later"'],
      ],
    ));

  test.each(["|", ">"])("have the right line in a %s block", (style) =>
    expectProblems(
      { "jobs/a.yaml": text("steps:", `  - done: ${style}`, "      On", "      {{dtae}}") },
      [["jobs/a.yaml:4", 'Did you mean "date"?']],
    ),
  );

  test("know a state file's fields from its schema", () =>
    expectProblems(
      {
        "rig.yaml": rigYaml(undefined, { schemas: { "s.json": "saying" } }),
        "jobs/a.yaml": text(
          "files: { read: [s.json] }",
          "steps:",
          "  - { id: s, read: { path: s.json } }",
          "  - { if: s.json.test, done: fine }",
        ),
      },
      [["jobs/a.yaml:4", 'Did you mean "text"?']],
    ));
});

test("a path that is known beforehand is held to the file policy", () =>
  expectProblems(
    {
      "rig.yaml": rigYaml(undefined, { deny: ["notes/private/**"] }),
      "jobs/a.yaml": text(
        'files: { read: ["notes/**"], write: ["notes/**"] }',
        "steps:",
        '  - write: { path: "notes/{{date}}.md", text: fine }',
        '  - write: { path: "other/{{date}}.md", text: x }',
        "  - read: { path: notes/Private/a.md }",
        "  - append: { path: ../a.md, text: x }",
      ),
    },
    [
      ["jobs/a.yaml:4", "files.write"],
      ["jobs/a.yaml:5", 'denied by the rule "notes/private/**"'],
      ["jobs/a.yaml:6", "../a.md"],
    ],
  ));

test("slips in schemas and seeds are found, though no job uses them", () =>
  expectProblems(
    {
      "rig.yaml": rigYaml(undefined, { schemas: { "s.json": "saying" } }),
      "schemas/a.yaml": text(
        "properties:",
        "  a: string",
        "  b: { type: string, maxlength: 3 }",
        '  c: { $ref: "#/$defs/absent" }',
        "  d:",
        "    $ref: #/$defs/unquoted",
      ),
      "seeds/s.json": '{\n"text": 3}',
      "seeds/t.json": '{\n"a": 1,\n}',
      "seeds/u.json": '{\n"Name": "a",\n"b": NaN}',
      "seeds/v.jsonl": '{"a": 1}\n\n{"a": oops}\n',
      "seeds/w.jsonl": '[\n{"a": 1}\n]\n',
      "seeds/x.json": "\n",
    },
    [
      ["schemas/a.yaml:2", "{ type: string }"],
      ["schemas/a.yaml:3", 'Did you mean "maxLength"?'],
      ["schemas/a.yaml:4", 'nothing at "#/$defs/absent"'],
      ["schemas/a.yaml:6", "start of a comment"],
      ["seeds/s.json:2", "/text must be string"],
      ["seeds/t.json:3", "at line 3, column 1"],
      ["seeds/u.json:3", 'Unexpected "N" at line 3, column 6'],
      ["seeds/v.jsonl:3", 'Unexpected "o" at column 7'],
      ["seeds/w.jsonl:1", "one value on each line"],
      ["seeds/x.json:1", "it is empty"],
    ],
  ));

test("a schema may contain itself, and holds at every depth", () => {
  const tree = (type: string) => ({ properties: { name: { type }, child: { $ref: "#" } } });
  return expectProblems(
    {
      "rig.yaml": rigYaml(undefined, { schemas: { "a*": "named", "b*": "numbered" } }),
      "schemas/named.yaml": tree("string"),
      "schemas/numbered.yaml": tree("number"),
      "seeds/a.json": '{"child": {"child": {"name": 1}}}',
      "seeds/b.json": '{"child": {"child": {"name": 1}}}',
    },
    [["seeds/a.json:1", "/child/child/name must be string"]],
  );
});

test("swapped letters, a quoted number and an empty prompt each get their own advice", () =>
  expectProblems(
    {
      "jobs/a.yaml": text(
        "vars: { tags: [a] }",
        "steps:",
        '  - ask: { text: "{{jion vars.tags}}", schema: saying }',
        '  - ask: { text: Hello, schema: saying, repairs: "1" }',
        "  - ask: { prompt: blank, schema: saying }",
      ),
      "prompts/blank.md": "\n",
    },
    [
      ["jobs/a.yaml:3", 'Did you mean "join"?'],
      ["jobs/a.yaml:4", "Drop the quotes"],
      ["prompts/blank.md:1", "the prompt is empty"],
    ],
  ));
