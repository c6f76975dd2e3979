import { append } from "./append.ts";
import { ask } from "./ask.ts";
import { judge } from "./judge.ts";
import type { StepKind } from "./kind.ts";
import { read } from "./read.ts";
import { done, fail, skip } from "./stop.ts";
import { write } from "./write.ts";

/** Every kind of step. Validation, editor completion and the reference page all follow this. */
export const KINDS: Record<string, StepKind> = {
  read,
  ask,
  judge,
  write,
  append,
  done,
  skip,
  fail,
};
