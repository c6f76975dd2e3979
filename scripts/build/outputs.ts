import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { PUBLISHED_SCHEMAS } from "../../src/check/formats.ts";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { type Bundle, bundleLauncher, bundleProgram } from "./bundle.ts";
import {
  builtFiles,
  CACHE_DIR,
  DIST_DIR,
  EXECUTABLE,
  filesIn,
  SCHEMA_DIR,
  writeIfChanged,
} from "./files.ts";
import { licencesOf } from "./licences.ts";
import { moduleTypes } from "./types.ts";
import { warmCache } from "./warm.ts";

export async function writeOutputs(): Promise<void> {
  const [launcher, program] = await Promise.all([bundleLauncher(), bundleProgram()]);

  // In this order, a file is in place before the one that loads it.
  const files = new Map(program.map(({ name, code }) => [join(DIST_DIR, `${name}.cjs`), code]));
  files.set(
    join(DIST_DIR, "restic.sh"),
    readFileSync(join(PACKAGE_DIR, "scripts/restic.sh"), "utf8"),
  );
  files.set(join(DIST_DIR, "index.d.ts"), await moduleTypes());
  files.set(EXECUTABLE, launcher.code);
  files.set(join(DIST_DIR, "LICENSES.txt"), licencesOf(program.flatMap(({ inputs }) => inputs)));
  for (const [name, schema] of Object.entries(PUBLISHED_SCHEMAS)) {
    files.set(join(SCHEMA_DIR, name), `${JSON.stringify(schema, null, 2)}\n`);
  }
  for (const [path, text] of files) writeIfChanged(path, text, path === EXECUTABLE ? 0o755 : 0o644);

  const orphans = builtFiles().filter((path) => !files.has(path));
  for (const path of [...orphans, ...staleCaches(program)]) rmSync(path, { force: true });
  await warmCache();
}

function staleCaches(program: Bundle[]): string[] {
  const hashes = new Set(program.map(({ hash }) => hash));
  return filesIn(CACHE_DIR).filter((path) => !hashes.has(basename(path).split("-")[0] ?? ""));
}
