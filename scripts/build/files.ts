import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { replaceFile } from "../../src/store/replace-file.ts";

export const DIST_DIR = join(PACKAGE_DIR, "dist");
export const CACHE_DIR = join(DIST_DIR, "cache");
export const SCHEMA_DIR = join(PACKAGE_DIR, "schema");
export const EXECUTABLE = join(DIST_DIR, "cronrig.cjs");

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

/** Atomic, since commands may be running from dist/ during a build. */
export function writeIfChanged(path: string, content: string, mode?: number): void {
  if (readIfPresent(path) !== content) replaceFile(path, content, mode);
}

/** Every file below `folder`, sorted. */
export function filesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** The files of dist/ that are the same on every machine. */
export function builtFiles(): string[] {
  return filesIn(DIST_DIR).filter((path) => !path.startsWith(CACHE_DIR));
}
