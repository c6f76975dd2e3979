import { type Json, own, prettyJson } from "../core/json.ts";
import type { Glob } from "../policy/glob.ts";
import type { Seed } from "../rig/seeds.ts";
import type { Folder } from "../store/folder.ts";
import { Marks } from "../store/marks.ts";
import type { Change } from "../store/stage.ts";
import {
  checkStatePath,
  listState,
  type Observation,
  observeJson,
  observeState,
} from "../store/state.ts";
import type { Draft } from "./draft.ts";

/** What has been committed, as one attempt sees it. */
export interface View {
  read(path: string): Buffer | undefined;
  /** What `choose` picks from the paths that could match. Only that choice need still hold later. */
  list(glob: Glob, choose: (paths: string[]) => string[]): string[];
  /** Throws if the path could not be written. */
  probe(path: string): void;
  /** Those of these marks that the job has never committed. */
  unseen(marks: string[]): Set<string>;
  cursor(name: string): Json;
}

/** The root's view. A file is read once, so an attempt never sees two versions of it. */
export class RootView implements View {
  /** All that was seen. The attempt's outcome stands only if each still holds. */
  readonly observations: Observation[] = [];
  private readonly files = new Map<string, Buffer | undefined>();
  private marksRead: Marks | undefined;
  private cursorsRead: Record<string, Json> | undefined;

  constructor(
    private readonly root: Folder,
    private readonly job: string,
    private readonly unplanted: Seed[] = [],
  ) {}

  read(path: string): Buffer | undefined {
    if (!this.files.has(path)) {
      const { bytes, seen } = observeState(this.root, path);
      this.observations.push(seen);
      this.files.set(path, bytes ?? this.unplanted.find((seed) => seed.path === path)?.read());
    }
    return this.files.get(path);
  }

  list(glob: Glob, choose: (paths: string[]) => string[]): string[] {
    const seeded = this.unplanted.map(({ path }) => path);
    const look = (): string[] => choose([...listState(this.root, glob), ...seeded]);
    const paths = look();
    const holds = (): boolean => look().join("\n") === paths.join("\n");
    this.observations.push({ what: `state/${glob.source}`, holds });
    return paths;
  }

  probe(path: string): void {
    checkStatePath(this.root, path);
  }

  unseen(marks: string[]): Set<string> {
    return this.marks.unseen(marks);
  }

  cursor(name: string): Json {
    return own(this.cursors, name) ?? null;
  }

  /** What committing a draft does to the state, the marks and the cursors. */
  changes(draft: Draft): Change[] {
    const edits = draft.paths().flatMap((path): Change[] => {
      const { kind = "write", text = "", ownLine, bytes } = draft.editOf(path) ?? {};
      const target = `state/${path}`;
      if (kind === "append") return [{ kind, path: target, content: text, ownLine }];
      if (kind === "delete") return [{ kind, path: target }];
      return [{ kind, path: target, content: bytes ?? text }];
    });
    const marks = [...draft.marks.keys()].filter((mark) => draft.hasMark(mark));
    const moved = (): string =>
      prettyJson({ ...this.cursors, ...Object.fromEntries(draft.cursors) });
    return [
      ...edits,
      ...(marks.length > 0 ? this.marks.adding(marks) : []),
      ...(draft.cursors.size > 0
        ? [{ kind: "write", path: this.cursorsPath, content: moved() } as const]
        : []),
    ];
  }

  private get marks(): Marks {
    if (!this.marksRead) {
      this.marksRead = new Marks(this.root, this.job);
      this.observations.push(this.marksRead.observation);
    }
    return this.marksRead;
  }

  private get cursors(): Record<string, Json> {
    if (!this.cursorsRead) {
      const { value, seen } = observeJson<Record<string, Json>>(this.root, this.cursorsPath);
      this.observations.push(seen);
      this.cursorsRead = value ?? {};
    }
    return this.cursorsRead;
  }

  private get cursorsPath(): string {
    return `memory/${this.job}/cursors.json`;
  }
}
