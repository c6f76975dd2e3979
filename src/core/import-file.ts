import { pathToFileURL } from "node:url";

/**
 * Loads an operator's own module. Code restored from a V8 cache cannot call `import()`, so the
 * build moves this file into the launcher, which Node loads in the ordinary way.
 */
export function importFile(path: string): Promise<Record<string, unknown>> {
  return import(pathToFileURL(path).href) as Promise<Record<string, unknown>>;
}
