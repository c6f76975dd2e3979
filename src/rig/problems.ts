import { Fault, InvalidRig, type Problem } from "../core/errors.ts";
import { byText } from "../core/text.ts";

/** Gathers what is wrong, so that one pass reports all of it. */
export class Problems {
  private readonly found = new Map<string, Problem>();
  /** The key paths that have been complained of. */
  readonly marked = new Set<string>();

  /** A problem that is met again with another `aside` is still one problem. */
  add(problem: Problem, aside = ""): void {
    const key = JSON.stringify([problem.file, problem.line, problem.message]);
    if (!this.found.has(key)) this.found.set(key, { ...problem, message: problem.message + aside });
  }

  addAll(other: Problems): void {
    for (const [key, problem] of other.found) {
      if (!this.found.has(key)) this.found.set(key, problem);
    }
  }

  list(): Problem[] {
    return [...this.found.values()].sort((a, b) => byText(a.file, b.file) || a.line - b.line);
  }

  throwIfAny(): void {
    if (this.found.size > 0) throw new InvalidRig(this.list());
  }
}

export type KeyPath = readonly (string | number)[];

/** The keys of a JSON pointer. */
export function keysOf(pointer: string): KeyPath {
  const keys = pointer.split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Finds a value in its file. `textLine` counts from 1 within a text that spans lines. */
export type Locate = (path: KeyPath, textLine?: number) => Omit<Problem, "message">;

/** A value's position in a source file, and the way to complain about it. */
export class Place {
  constructor(
    readonly problems: Problems,
    readonly locate: Locate,
    readonly path: KeyPath = [],
  ) {}

  /** A file of plain text, or one that could not be parsed. */
  static inText(problems: Problems, file: string): Place {
    return new Place(problems, (_, line = 1) => ({ file, line }));
  }

  at(...keys: KeyPath): Place {
    return new Place(this.problems, this.locate, [...this.path, ...keys]);
  }

  /** `jobs/reply.yaml:12` */
  describe(): string {
    const { file, line } = this.locate(this.path);
    return `${file}:${line}`;
  }

  readonly complain = (message: string, textLine?: number): undefined => {
    this.problems.add({ ...this.locate(this.path, textLine), message });
    this.problems.marked.add(JSON.stringify(this.path));
  };

  hasProblem(): boolean {
    return this.problems.marked.size > 0 && this.problems.marked.has(JSON.stringify(this.path));
  }

  /** Turns a Fault into a complaint about this place. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof Fault) return this.complain(error.message);
      throw error;
    }
  }
}
