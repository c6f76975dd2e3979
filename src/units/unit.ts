import { inert, oneLine } from "../core/text.ts";

/** A systemd unit as data. A list repeats its key, and an undefined value leaves it out. */
export type Unit = Record<string, Section>;
export type Section = Record<string, string | string[] | undefined>;

/** Marks a unit as one rig's. Names cannot: `a-b` and `c` give the same one as `a` and `b-c`. */
export const OWNER_KEY = "X-Cronrig-Rig";

export function unitName(rig: string, job: string): string {
  return `cronrig-${rig}-${job}`;
}

export function ownerOf(unitText: string): string | undefined {
  return new RegExp(`^${OWNER_KEY}=(.*)$`, "m").exec(unitText)?.[1];
}

export function printUnit(unit: Unit): string {
  const sections = Object.entries(unit).map(([title, section]) => {
    const entries = Object.entries(section).flatMap(([key, value = []]) =>
      [value].flat().map((each) => `${key}=${each}\n`),
    );
    return `[${title}]\n${entries.join("")}`;
  });
  return sections.join("\n");
}

/** An author's words as a value: one line, no specifier, and no backslash to join the next. */
export function unitText(text: string): string {
  return inert(oneLine(text)).replaceAll("%", "%%").replaceAll("\\", "/");
}
