import assert from "node:assert/strict";
import type { Disk, OpenFile } from "../../../src/core/disk.ts";
import type { Luck, SimulatedDisk } from "./simulated-disk.ts";

export const SEED = Number(process.env.FAULT_SEED ?? 1);
/** Multiplies the number of random cases. */
export const SCALE = Number(process.env.FAULT_SCALE ?? 1);

export function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b9);
  /** Mulberry32. */
  function below(limit: number) {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  }
  return { below, pick: <T>(choices: readonly T[]) => choices[below(choices.length)] };
}

export type Random = ReturnType<typeof seeded>;

export interface Call {
  method: keyof Disk | keyof OpenFile;
  /** For a link or a rename, the new name. */
  path: string;
  /** Of a write. */
  bytes?: Uint8Array;
  /** Lets it through to the disk. A write may be given other bytes. */
  proceed(bytes?: Uint8Array): unknown;
}

export type Hook = (call: Call) => unknown;

export const PLAIN: Hook = (call) => call.proceed();

export function isMutation({ method }: Call) {
  return !["stat", "list", "read", "canWrite", "close"].includes(method);
}

/** A disk whose every operation, on open files too, goes through the hook. */
export function hooked(disk: Disk, hook: Hook): Disk {
  const hookedFile = (file: OpenFile, path: string): OpenFile => ({
    write: (bytes) =>
      hook({ method: "write", path, bytes, proceed: (part = bytes) => file.write(part) }) as number,
    sync: () => void hook({ method: "sync", path, proceed: () => file.sync() }),
    close: () => void hook({ method: "close", path, proceed: () => file.close() }),
  });
  return new Proxy(disk, {
    get:
      (_, method: keyof Disk) =>
      (...args: [string, never]) => {
        const path = typeof args[1] === "string" ? args[1] : args[0];
        const result = hook({ method, path, proceed: () => disk[method](...args) });
        const opens = method === "create" || method === "append";
        return opens ? hookedFile(result as OpenFile, path) : result;
      },
  });
}

/**
 * Does the work, and shows `visit` the disk as a kill would leave it before each operation that
 * changes anything, and at the end. A kill before a read leaves one of the same disks.
 */
export function atEveryCrash(
  disk: SimulatedDisk,
  work: (disk: Disk) => void,
  visit: (left: SimulatedDisk) => void,
) {
  let count = 0;
  // Kept until the end, or the code under test could catch it.
  let failure: unknown;
  function crashBefore(what: string) {
    try {
      if (!failure) within(`crash before ${what}`, () => visit(disk.copy()));
    } catch (error) {
      failure = error;
    }
  }
  work(
    hooked(disk, (call) => {
      if (isMutation(call)) crashBefore(`#${++count} ${call.method} ${call.path}`);
      return call.proceed();
    }),
  );
  crashBefore("exit");
  assert.ifError(failure);
}

/** Names the case in whatever it throws. */
export function within(label: string, work: () => void) {
  try {
    work();
  } catch (error) {
    if (error instanceof Error) error.message = `${label}: ${error.message}`;
    throw error;
  }
}

export const NO_LUCK: Luck = { keepsName: () => false, keepsBytes: () => Buffer.alloc(0) };

export function randomLuck(random: Random): Luck {
  return {
    keepsName: () => random.below(2) === 0,
    keepsBytes(unsynced) {
      const kept = unsynced.subarray(0, random.below(unsynced.length + 1));
      return Buffer.concat([kept], random.pick([kept.length, unsynced.length]));
    },
  };
}

/** Power cuts that spare nothing, every name but no bytes, each name alone, and random parts. */
export function powerCuts(disk: SimulatedDisk, random: Random) {
  const alone = Array.from({ length: disk.unsyncedNames }, (_, only) => ({
    ...NO_LUCK,
    keepsName: (index: number) => index === only,
  }));
  const mixed = Array.from({ length: SCALE }, () => randomLuck(random));
  const lucks = [NO_LUCK, { ...NO_LUCK, keepsName: () => true }, ...alone, ...mixed];
  return lucks.map((luck) => disk.afterPowerCut(luck));
}

/** Prints the figures for docs/faults.md. */
export function report(what: string, count: number) {
  if (process.env.FAULT_SCALE) process.stdout.write(`${count} ${what}\n`);
}
