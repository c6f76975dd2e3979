// rig.yaml names its models, channels, mounts and repos, and jobs refer to them by those names.
import { Fault } from "../core/errors.ts";
import { own } from "../core/json.ts";
import { suggest } from "../core/text.ts";
import type { Place } from "./problems.ts";

type Noun = "model" | "channel" | "mount" | "repo";

/** While checking: the entry, or undefined after a complaint. */
export function checkNamed<Entry>(
  noun: Noun,
  entries: Record<string, Entry>,
  name: string,
  place: Place,
): Entry | undefined {
  return own(entries, name) ?? place.complain(absence(noun, entries, name));
}

/** While running. */
export function named<Entry>(noun: Noun, entries: Record<string, Entry>, name: string): Entry {
  const entry = own(entries, name);
  if (entry === undefined) throw new Fault(absence(noun, entries, name));
  return entry;
}

function absence(noun: Noun, entries: object, name: string): string {
  const hint = suggest(name, Object.keys(entries));
  return `rig.yaml has no ${noun} "${name}". Add it. ${hint}`;
}
