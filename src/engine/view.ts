import type { Glob } from "../policy/glob.ts";
import type { Seed } from "../rig/seeds.ts";
import type { Folder } from "../store/folder.ts";
import { checkStatePath, listState, type Observation, observeState } from "../store/state.ts";

/** The committed state, as one attempt sees it. */
export interface View {
  read(path: string): Buffer | undefined;
  /** The paths that match, as narrowed by `choose`. Only that choice need still hold later. */
  list(glob: Glob, choose: (paths: string[]) => string[]): string[];
  /** Throws if the path could not be written. */
  probe(path: string): void;
  /** All that was seen. The attempt's outcome stands only if each still holds. */
  readonly observations: Observation[];
}

/** The root's state. A file is read once, so an attempt never sees two versions of it. */
export function rootView(root: Folder, unplanted: Seed[] = []): View {
  const files = new Map<string, Buffer | undefined>();
  const observations: Observation[] = [];
  return {
    observations,
    read(path) {
      if (!files.has(path)) {
        const { bytes, seen } = observeState(root, path);
        observations.push(seen);
        files.set(path, bytes ?? unplanted.find((seed) => seed.path === path)?.read());
      }
      return files.get(path);
    },
    list(glob, choose) {
      const seeded = unplanted.map(({ path }) => path).filter((path) => glob.matches(path));
      const look = (): string[] => choose([...listState(root, glob), ...seeded]);
      const paths = look();
      const holds = (): boolean => look().join("\n") === paths.join("\n");
      observations.push({ what: `state/${glob.source}`, holds });
      return paths;
    },
    probe: (path) => checkStatePath(root, path),
  };
}
