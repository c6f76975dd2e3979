import { UsageError } from "../core/errors.ts";
import type { Session } from "./session.ts";
import type { Text } from "./text.ts";

/** A command as `--help` shows it. Its code is loaded only when it runs. */
export interface Command {
  /** `fire <job>` */
  usage: string;
  summary: string;
  options?: Record<string, string>;
  examples: string[];
  load(): Promise<{ default: Handler<never> }>;
}

/** `input` holds the arguments and the options, each under its name. */
export type Handler<Input> = (session: Session, input: Input) => Result | Promise<Result>;

export interface Result {
  json: unknown;
  text: Text;
  exit?: number;
}

export function wholeNumber(option: string, text: string, most = Number.MAX_SAFE_INTEGER): number {
  const number = /^\d+$/.test(text) ? Number(text) : 0;
  if (number >= 1 && number <= most) return number;
  const range = most === Number.MAX_SAFE_INTEGER ? "of 1 or more" : `from 1 to ${most}`;
  throw new UsageError(`${option} cannot be "${text}". Give a whole number ${range}`);
}

/** Another cronrig process has done the work, and has printed its result. */
export const HANDED_OVER: Result = { json: undefined, text: "" };
