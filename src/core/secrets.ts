export interface Secrets {
  /** Throws a Fault that says how to set a missing one. */
  get(name: string): string;
  /** Replaces each value handed out so far with `[NAME]`, in data from outside. */
  mask(text: string): string;
  /** As `mask`, for an error's words, where even a very short value is replaced. */
  maskError(text: string): string;
}

/** The forms in which a value turns up: as it is, in an address, and in JSON. */
export function spellingsOf(value: string): string[] {
  return [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)];
}
