import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { listSources } from "./source.ts";

export interface Seed {
  /** Under state/. */
  path: string;
  read(): Buffer;
}

/** What git and desktops leave in folders, and nobody means as state. */
const CLUTTER = [".gitkeep", ".DS_Store"];

export function listSeeds(rigDir: string): Seed[] {
  return listSources(rigDir, "seeds")
    .filter((path) => !CLUTTER.includes(basename(path)))
    .map((path) => ({
      path: path.normalize("NFC"),
      read: () => readFileSync(join(rigDir, "seeds", path)),
    }));
}
