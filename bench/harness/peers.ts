import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import type { Bench, Command } from "./bench.ts";

const PEERS_DIR = resolve(import.meta.dirname, "../peers");
const SQLITE = join(PEERS_DIR, "node_modules/better-sqlite3/build/Release/better_sqlite3.node");

export type Peer = "floor" | "ai" | "langgraph" | "babysitter";

const bundled = new Set<Peer>();

/** A peer's script, asking `steps` times and keeping its data in a new folder. */
export function peer(bench: Bench, name: Peer, steps = 1): Command {
  const outfile = join(PEERS_DIR, `node_modules/.bundles/${name}.cjs`);
  if (!bundled.has(name)) {
    if (!existsSync(SQLITE)) install();
    buildSync({
      entryPoints: [join(PEERS_DIR, `${name}.js`)],
      outfile,
      bundle: true,
      minify: true,
      platform: "node",
      external: ["better-sqlite3"],
      logLevel: "error",
    });
    bundled.add(name);
  }
  return { args: [outfile, bench.model.url, bench.newFolder(), String(steps)], requests: steps };
}

/** Only SQLite's binding may run an install script, and it compiles against Node's own headers. */
function install(): void {
  console.error("Installing the peers. Compiling SQLite takes a few minutes, once.");
  const env = {
    ...process.env,
    npm_config_build_from_source: "true",
    npm_config_nodedir: resolve(process.execPath, "../.."),
  };
  const npm = (...args: string[]): void => {
    execFileSync("npm", args, { cwd: PEERS_DIR, env, stdio: ["ignore", "ignore", "inherit"] });
  };
  npm("ci", "--ignore-scripts", "--no-audit", "--no-fund");
  npm("rebuild", "better-sqlite3");
}
