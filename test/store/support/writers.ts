import type { Disk } from "../../../src/core/disk.ts";
import { hooked } from "./faults.ts";

const FROZEN = new Error("frozen");

/**
 * Synchronous code as a coroutine. Each turn runs it again from the top, answering from a record
 * of its earlier operations, and then lets it make some new ones. Once it is frozen every
 * operation throws, so that its `catch` and `finally` blocks cannot touch the disk.
 */
export function coroutine(disk: Disk, work: (disk: Disk) => void) {
  const history: (() => unknown)[] = [];
  const writer = {
    done: false,
    advance(operations: number) {
      const limit = history.length + operations;
      let position = 0;
      const replaying = hooked(disk, (call) => {
        if (position >= limit) throw FROZEN;
        return (history[position++] ??= recorded(() => call.proceed()))();
      });
      try {
        work(replaying);
        writer.done = true;
      } catch (error) {
        if (error !== FROZEN) throw error;
      }
    },
  };
  return writer;
}

function recorded(operation: () => unknown) {
  try {
    const result = operation();
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}
