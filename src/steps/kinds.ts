import { append } from "./append.ts";
import { approve } from "./approve.ts";
import { ask } from "./ask.ts";
import { claim } from "./claim.ts";
import { each } from "./each.ts";
import { exec } from "./exec.ts";
import { fetch } from "./fetch.ts";
import { judge } from "./judge.ts";
import type { StepKind } from "./kind.ts";
import { pick } from "./pick.ts";
import { publish } from "./publish.ts";
import { read } from "./read.ts";
import { repeat } from "./repeat.ts";
import { send } from "./send.ts";
import { done, fail, skip } from "./stop.ts";
import { tail } from "./tail.ts";
import { unseen } from "./unseen.ts";
import { write } from "./write.ts";

/** Every kind of step. Validation, editor completion and the reference page all follow this. */
export const KINDS: Record<string, StepKind> = {
  read,
  fetch,
  tail,
  claim,
  ask,
  judge,
  exec,
  pick,
  unseen,
  each,
  repeat,
  write,
  append,
  send,
  publish,
  approve,
  done,
  skip,
  fail,
};
