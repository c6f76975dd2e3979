import { closest, distance } from "fastest-levenshtein";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8 without its byte-order mark, or undefined for bytes that are not UTF-8. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

export const NOT_UTF8 = "is not UTF-8 text. Save it as UTF-8";

/** The end of a message about an unknown name: the likely one, or else the choices. */
export function suggest(name: string, choices: readonly string[]): string {
  if (choices.length === 0) return "There are none";
  const folded = choices.map((choice) => choice.toLowerCase());
  const typed = name.toLowerCase();
  const swapped = folded.find((choice) => isOneSwap(typed, choice));
  const nearest = swapped && !folded.includes(typed) ? swapped : closest(typed, folded);
  if (swapped || distance(typed, nearest) <= Math.max(name.length > 3 ? 2 : 1, name.length / 3)) {
    return `Did you mean "${choices[folded.indexOf(nearest)]}"?`;
  }
  return `Choose from: ${choices.slice(0, 20).join(", ")}${choices.length > 20 ? ", …" : ""}`;
}

/** Two neighbours typed in the wrong order are one slip, though the distance counts two. */
function isOneSwap(typed: string, choice: string): boolean {
  const at = typed.split("").findIndex((letter, index) => letter !== choice[index]);
  const pair = typed.charAt(at + 1) + typed.charAt(at);
  return at >= 0 && typed.slice(0, at) + pair + typed.slice(at + 2) === choice;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : many}`;
}

/** 1234567 as 1,234,567. `toLocaleString` would cost a run 15 ms to start. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** In whatever currency the rig's prices are. */
export function formatCost(cost: number): string {
  return cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2);
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Spells out whatever could steer a terminal or reorder a line. Tabs and newlines stay. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(
      /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/** Code-unit order, which is the same on every machine. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
