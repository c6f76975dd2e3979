import { createHash } from "node:crypto";
import { join } from "node:path";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { builtFiles, filesIn, readIfPresent, SCHEMA_DIR } from "./files.ts";

export function stampOfInputs(): string {
  const sources = ["src", "scripts"].flatMap((folder) => filesIn(join(PACKAGE_DIR, folder)));
  const settings = ["package.json", "package-lock.json", "tsconfig.json"];
  return process.version + stampOf([...sources, ...settings.map((at) => join(PACKAGE_DIR, at))]);
}

export function stampOfOutputs(): string {
  return stampOf([...builtFiles(), ...filesIn(SCHEMA_DIR)]);
}

function stampOf(paths: string[]): string {
  const hash = createHash("sha256");
  for (const path of paths) hash.update(`${path}\0${readIfPresent(path)}\0`);
  return hash.digest("hex");
}
