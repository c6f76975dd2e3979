export interface Secrets {
  /** Throws a Fault that says how to set a missing one. */
  get(name: string): string;
  /** Replaces each value handed out so far with `[NAME]`, in data from outside. */
  mask(text: string): string;
  /** As `mask`, for an error's words, where even a very short value is replaced. */
  maskError(text: string): string;
}
