// What the terminal is shown. Only styles made here reach it as escape codes; all else is inert.
import { inert } from "../core/text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof CODES;
export type Text = string | { style: Style; text: Text } | Text[];

export function styled(style: Style, text: Text): Text {
  return { style, text };
}

export function render(text: Text, colour: boolean): string {
  if (typeof text === "string") return inert(text);
  if (Array.isArray(text)) return text.map((part) => render(part, colour)).join("");
  const inner = render(text.text, colour);
  return colour ? `\x1b[${CODES[text.style]}m${inner}\x1b[0m` : inner;
}

export function lines(rows: Text[]): Text {
  return rows.map((row, index) => (index === 0 ? row : ["\n", row]));
}

export function indented(text: string, depth = 2): string {
  return text.trimEnd().replace(/^(?=.)/gm, " ".repeat(depth));
}

/** Columns padded to line up. */
export function table(rows: Text[][], header?: string[]): Text {
  const all = header ? [header.map((title) => styled("dim", title)), ...rows] : rows;
  const width = (cell: Text): number => render(cell, false).length;
  const widths: number[] = [];
  for (const row of all) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, width(cell))));
  }
  return lines(
    all.map((row) => {
      const used = row.slice(0, row.findLastIndex((cell) => width(cell) > 0) + 1);
      return used.map((cell, column) =>
        column === used.length - 1
          ? cell
          : [cell, " ".repeat((widths[column] ?? 0) - width(cell) + 2)],
      );
    }),
  );
}

export function diffText(diff: string): Text {
  const styles: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };
  return lines(
    diff
      .trimEnd()
      .split("\n")
      .map((line) => {
        const style = styles[line.charAt(0)];
        return style ? styled(style, line) : line;
      }),
  );
}

export function wantsColour(stream: NodeJS.WriteStream, env: NodeJS.ProcessEnv): boolean {
  return stream.isTTY && !env.NO_COLOR && env.TERM !== "dumb";
}
