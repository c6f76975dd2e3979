// The `cronrig` executable. It runs the bundles beside it (scripts/build/bundle.ts) from V8's code
// cache, which spares each short-lived command the parsing and compiling of its code.
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { importFile } from "../core/import-file.ts";

// An `import` would read every getter of node:fs, and so load its promises and streams.
const fs = process.getBuiltinModule("node:fs");

/** A cache holds only the functions that ran, so commands that run often each keep their own. */
const OWN_CACHE = ["fire", "run", "sweep", "status", "validate", "rehearse", "report"];
const HELP = ["help", "--help", "-h"];

const DIST_DIR = import.meta.dirname;
const words = process.argv.slice(2);
const command = words.some((word) => HELP.includes(word))
  ? "other"
  : (words.find((word) => OWN_CACHE.includes(word)) ?? "other");

const modules = new Map<string, { exports: unknown }>([
  ["#import-file", { exports: { importFile } }],
]);

/** The bundles' `require`. "#name" is the bundle dist/name.cjs; anything else is Node's own. */
function load(id: string): unknown {
  if (!id.startsWith("#")) return module.require(id);
  let loaded = modules.get(id);
  if (!loaded) {
    loaded = { exports: {} };
    modules.set(id, loaded);
    const body = compile(id.slice(1)).runInThisContext() as (...scope: unknown[]) => void;
    body(loaded, loaded.exports, load, import.meta.filename, DIST_DIR);
  }
  return loaded.exports;
}

function compile(name: string): Script {
  const filename = join(DIST_DIR, `${name}.cjs`);
  // The build writes only ASCII, and this decodes in half the time of UTF-8.
  const source = fs.readFileSync(filename, "latin1");
  // V8 compares only the source's length with a cache, so the key needs the hash from line one.
  const hash = source.slice("// ".length, source.indexOf("\n"));
  const key = `${hash}-${process.versions.v8}-${process.arch}-${command}`;
  const cachePath = join(DIST_DIR, "cache", key);
  const cachedData = readCache(cachePath);

  const wrapped = `(function (module, exports, require, __filename, __dirname) {${source}\n})`;
  const script = new Script(wrapped, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    // A command that failed may have stopped before the code that is worth keeping.
    process.once("exit", (code) => code === 0 && writeCache(cachePath, script));
  }
  return script;
}

function readCache(path: string): Buffer | undefined {
  try {
    return fs.readFileSync(path);
  } catch {
    return undefined;
  }
}

/** V8 trusts a cache's content, so it is synced before it gets its name. */
function writeCache(path: string, script: Script): void {
  const draft = `${path}.${Math.random().toString(36).slice(2)}`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.accessSync(dirname(path), fs.constants.W_OK);
    try {
      fs.writeFileSync(draft, script.createCachedData(), { flush: true, mode: 0o644 });
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // On a read-only or full disk, the next start is only slower.
  }
}

load("#main");
