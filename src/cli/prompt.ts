import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { Interrupted } from "../core/errors.ts";

/** A line typed without an echo, or all that is piped in. */
export async function readHidden(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const line = readLine("", nowhere);
  // Only now, with the echo off, is it safe to start typing.
  process.stderr.write(prompt);
  return line.finally(() => process.stderr.write("\n"));
}

/** Gives "" if the input ends first. */
export function readLine(prompt: string, output: Writable, signal?: AbortSignal): Promise<string> {
  const reader = createInterface({ input: process.stdin, output, terminal: true, signal });
  return new Promise<string>((resolve, reject) => {
    reader.on("SIGINT", () => reject(new Interrupted("SIGINT")));
    reader.on("close", () => resolve(""));
    reader.question(prompt, resolve);
  }).finally(() => reader.close());
}
