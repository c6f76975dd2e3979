import type { Readable, Writable } from "node:stream";

/** Where a task's folders are, as its program sees them. */
export const INSIDE = { work: "/work", io: "/io", tmp: "/tmp", agents: "/agents" } as const;

/** One program to run in confinement. */
export interface Task {
  /** Unique, and fit to name a container or a batch job. */
  name: string;
  /** Holds work/, io/ and tmp/, which are all that the program can change. */
  dir: string;
  /** The rig's agents/ folder, if it has one. It is lent read-only. */
  agents: string | undefined;
  command: string[];
  /** The whole environment but PATH. It holds secrets, so it goes on no command line. */
  env: Record<string, string>;
  network: boolean;
  image: string | undefined;
  signal: AbortSignal;
  /** Takes all that the program prints, or with `talk` only its stderr. */
  output: (text: Buffer) => void;
  /** Converses with the program. Without it, stdin is closed. When it ends, so does the program. */
  talk?: (stdin: Writable, stdout: Readable) => Promise<void>;
}

export interface Sandbox {
  /**
   * Gives the exit code, or 0 after a talk that went well. Rejects with the signal's reason, the
   * talk's error, or a Fault if the task could not be run. However it ends, nothing of the task is
   * alive by then.
   */
  run(task: Task): Promise<number>;
  /** Ends whatever is left of a task whose runner was killed. */
  clear(name: string): Promise<void>;
}
