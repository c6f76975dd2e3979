/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into JSON output */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";

export const REPOSITORY = join(import.meta.dirname, "../..");
export const CRONRIG = join(REPOSITORY, "dist/cronrig.cjs");

/** Text and bytes are written as they are, and anything else as YAML. */
export type Files = Record<string, string | Buffer | object>;

export interface CliOptions {
  /** Where the clock starts. */
  now?: string;
  env?: Record<string, string | undefined>;
  input?: string;
}

export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "cronrig-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function writeFiles(dir: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const raw = typeof content === "string" || Buffer.isBuffer(content);
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), raw ? content : stringify(content));
  }
}

/** A rig.yaml whose default model is the server at `url`, or else offline. */
export function rigYaml(url?: string, more: object = {}) {
  const model = url ? { api: "openai", url, model: "test-model" } : { api: "offline" };
  return { name: "test", timezone: "UTC", models: { default: model }, ...more };
}

export const SAYING = {
  type: "object",
  required: ["text"],
  additionalProperties: false,
  properties: { text: { type: "string", maxLength: 200 } },
};

/** A rig with a root and a home folder of its own, driven through the built CLI. */
export function makeRig(files: Files = {}) {
  const base = scratch();
  const [dir, root, home] = ["rig", "root", "home"].map((name) => join(base, name));
  writeFiles(dir, { "rig.yaml": rigYaml(), ...files });
  mkdirSync(home);

  /** Starts a command. `line` is split at spaces, unless it is a list. */
  function cli(line: string | string[], { now, env, input }: CliOptions = {}) {
    const args = typeof line === "string" ? line.split(" ") : line;
    const own = { HOME: home, TMPDIR: base, CRONRIG_ROOT: root, CRONRIG_NOW: now };
    const child = execa(process.execPath, [CRONRIG, ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH, ...own, ...env },
      extendEnv: false,
      reject: false,
      input: input ?? "",
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }

  /** A command's `--json` result. Its exit code is `exit`, which comparisons do not see. */
  async function json(line: string | string[], options?: CliOptions): Promise<any> {
    const args = typeof line === "string" ? line.split(" ") : line;
    const { stdout, stderr, exitCode } = await cli([...args, "--json"], options);
    if (stdout === "") throw new Error(`no result (exit ${exitCode}): ${stderr}`);
    return Object.defineProperty(JSON.parse(stdout), "exit", { value: exitCode });
  }

  return {
    base,
    dir,
    root,
    home,
    cli,
    json,
    write: (more: Files) => writeFiles(dir, more),
    /** Edits state by hand. */
    edit: (more: Files) => writeFiles(join(root, "state"), more),
    /** Undefined if there is no such state file. */
    state(path: string) {
      const file = join(root, "state", path);
      return existsSync(file) ? readFileSync(file, "utf8") : undefined;
    },
  };
}

export type TestRig = ReturnType<typeof makeRig>;
