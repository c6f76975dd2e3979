import fc from "fast-check";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { code, table } from "../../src/report/markdown.ts";
import { append, call, harbour, write } from "./support.ts";

const PIECES = [
  ...["`", "``", "```", "\n```\n", "\n````\n", "`".repeat(90), "\n~~~\n", "\\", "|", "\\|"],
  ...["\n", "\n\n", "\r", "\r\n", "\t", " ", "    ", "\n# ", "\n- ", "\n> ", "\n===\n", "\n---\n"],
  ...["<script>", "<img src=x>", "<!--", "</pre>", "&lt;", "**", "_", "~~", "$x$", ":smile:"],
  ...["[a](b)", "![a](b)", "[^1]", "\n[a]: b\n", "https://example.org", "www.example.org"],
  ...["a@example.org", "@someone", "#12", "\x1b[2J", "\x1b]8;;x\x07", "\x9b", "\0", "\u202e"],
  ...["\u2028", "\u0085", "界", "🙂", "x".repeat(75), "some words ".repeat(7)],
];

const untrusted = fc.string({
  unit: fc.oneof(
    { arbitrary: fc.constantFrom(...PIECES), weight: 9 },
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  ),
  maxLength: 25,
  size: "max",
});

/** The whole tree but for positions and what code holds, which a forge shows as it is. */
function skeleton(markdown: string): unknown {
  const strip = (node: Nodes): unknown => {
    if (node.type === "inlineCode") return "code";
    if (node.type === "code") return `block of ${node.lang}`;
    if (!("children" in node)) return [node.type, "value" in node && node.value];
    // Quoted text is a code span on each of any number of lines.
    const children = JSON.stringify(node.children.map(strip));
    return [node.type, JSON.parse(children.replaceAll('"code",["text","\\n"],', ""))];
  };
  return strip(
    fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
}

/** A report with the text in every place that a model, a provider or a feed can reach. */
function reportWith(text: string): string {
  const { record, report } = harbour();
  const answer = call(text, { value: { [text]: [text] } });
  const path = `f${text.replace(/[^\w `|<>[\]()!@#*~&]/g, "").slice(0, 100)}f`;
  record("a.one", "03-12T07:00", { changes: [write("log", "\n"), write("x", "\n")] });
  record("a.one", "03-13T07:00", {
    changes: [write(path, `.${text}`), append("log", `.${text}`), write("x", `.${text}`)],
    journal: [
      call(text, { text: `${text}.`, problem: text }),
      answer,
      { type: "decision", place: `${text} 1`, approved: false, reason: text, proposal: text },
      { type: "decision", place: `${text} 2`, approved: true, reason: text, proposal: text },
    ],
  });
  record("a.two", "03-13T07:00", { journal: [answer] });
  record("www.example", "03-14T07:00", { outcome: "failed", reason: `${text} ` });
  return report({ attention: [text], title: `${text}!` });
}

test("no text changes anything in a report but what its code holds", () => {
  const plain = skeleton(reportWith("plain"));
  expect(JSON.stringify(plain)).not.toMatch(/"(link|image|html|definition|footnote)/);
  fc.assert(
    fc.property(untrusted, (text) => {
      const report = reportWith(text);
      expect(skeleton(report)).toEqual(plain);
      expect(report).not.toMatch(/[^\P{Cc}\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/u);
    }),
    { seed: 2, numRuns: 50, examples: [[""], [PIECES.join("")], ["```"]] },
  );
});

test("no name breaks out of a table's cell", () => {
  const row = (text: string) => skeleton(table(["a", "b"], [[code(text), "1"]]));
  const plain = row("plain");
  fc.assert(
    fc.property(untrusted, (text) => void expect(row(text)).toEqual(plain)),
    { seed: 3, numRuns: 300 },
  );
});
