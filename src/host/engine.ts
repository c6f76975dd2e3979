import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Fault } from "../core/errors.ts";
import { PACKAGE_DIR } from "../core/package.ts";
import { listSources } from "../rig/source.ts";

export const EXECUTABLE = "dist/cronrig.cjs";

/** The built program, without the code cache, which belongs to one version of Node. */
function engineFiles(): string[] {
  const files = listSources(PACKAGE_DIR, "dist").filter((path) => /\.(cjs|sh|txt)$/.test(path));
  if (files.length === 0) throw new Fault("cronrig has not been built. Run: npm run build");
  return files.map((path) => `dist/${path}`);
}

export function engineHash(): string {
  const hash = createHash("sha256");
  for (const path of engineFiles()) hash.update(path).update(readFileSync(join(PACKAGE_DIR, path)));
  return hash.digest("hex").slice(0, 12);
}

export function copyEngine(dir: string): void {
  for (const path of engineFiles()) cpSync(join(PACKAGE_DIR, path), join(dir, path));
}

const WARM_UP_RIG = {
  "rig.yaml": "name: warm\ntimezone: Europe/Berlin\nmodels: { default: { api: offline } }\n",
  "prompts/note.md": "{{#if old}}{{old.text}}{{/if}} {{date}}\n",
  "jobs/note.yaml": `schedule: "* * * * *"
files: { read: ["*.md"], write: ["*.md"] }
steps:
  - { id: old, read: { path: note.md, optional: true } }
  - id: note
    ask:
      prompt: note
      schema: { type: object, required: [text], properties: { text: { type: string } } }
  - write: { path: note.md, text: "{{note.text}}" }
`,
};

/**
 * Timers see the engine read-only, so it cannot write its own code cache. Firing this rig once,
 * with the Node that they will use, writes it for them.
 */
export function writeWarmUpRig(dir: string): void {
  for (const [path, text] of Object.entries(WARM_UP_RIG)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

export function warmUpWords(rigDir: string): string[] {
  return ["fire", "note", "--rig", rigDir, "--root", `${rigDir}/root`];
}
