/** Something wrong in a source file. The message says what, then what to do. */
export interface Problem {
  file: string;
  line: number;
  message: string;
}

export interface FaultOptions {
  /** Waiting may mend it: the network, a timeout, a rate limit, a 5xx. */
  passing?: boolean;
  /** How long the other side asked us to wait. */
  retryAfterMs?: number;
  /** The request went out and no verdict came back, so the other side may have acted on it. */
  inDoubt?: boolean;
  /** It is the whole run's trouble and not one item's, so `optional` does not cover it. */
  general?: boolean;
}

/** Trouble for the operator, as opposed to a bug: it is shown without a stack. */
export class Fault extends Error implements FaultOptions {
  readonly passing: boolean;
  readonly retryAfterMs: number | undefined;
  readonly inDoubt: boolean;
  readonly general: boolean;

  constructor(message: string, options: FaultOptions = {}) {
    super(message);
    this.passing = options.passing ?? false;
    this.retryAfterMs = options.retryAfterMs;
    this.inDoubt = options.inDoubt ?? false;
    this.general = options.general ?? false;
  }
}

/** The command was asked for something that makes no sense. */
export class UsageError extends Error {}

/** The rig's sources are wrong. */
export class InvalidRig extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map(describeProblem).join("\n"));
  }
}

/** The process was told to stop. A run in progress stays open and can be resumed. */
export class Interrupted extends Error {
  constructor(readonly signal: NodeJS.Signals) {
    super(`interrupted by ${signal}`);
  }
}

export function describeProblem({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a system error. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Undefined if the work fails for want of a file or folder. */
export function unlessAbsent<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

const DISK_ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space, then run the command again",
  EDQUOT: "the disk quota is used up. Free some space, then run the command again",
  EFBIG: "the file would pass the size limit. Raise `ulimit -f`, then run the command again",
  EACCES: "permission denied. Check its owner and mode",
  EPERM: "not permitted. Check its owner and mode",
  EROFS: "the filesystem is read-only. Remount it, or choose another place",
  ENOTDIR: "a file stands where a folder is needed. Move it away",
  EISDIR: "a folder stands where a file is needed. Move it away",
};

/** Words a system error for the operator. Anything else that is no Fault is a bug. */
export function asFault(error: unknown): Fault | undefined {
  if (error instanceof Fault) return error;
  if (!(error instanceof Error) || !("syscall" in error)) return undefined;
  const { path, dest } = error as { path?: string; dest?: string };
  const advice = DISK_ADVICE[codeOf(error) ?? ""];
  const place = dest ?? path;
  return new Fault(advice ? `${place ? `${place}: ` : ""}${advice}` : error.message);
}
