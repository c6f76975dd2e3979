import { resolve } from "node:path";
import { version } from "../../package.json";

// Built code runs from dist/, and the sources from src/core/.
const isBuilt = !import.meta.filename.endsWith(".ts");

/** The folder that holds package.json, templates/ and schema/. */
export const PACKAGE_DIR = resolve(import.meta.dirname, isBuilt ? ".." : "../..");

export const VERSION: string = version;
