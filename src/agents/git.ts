import { execa } from "execa";
import { codeOf, Fault } from "../core/errors.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, oneLine } from "../core/text.ts";
import type { Folder } from "../store/folder.ts";

const INHERITED = /^(PATH|(HTTPS?|NO)_PROXY|GIT_SSL_CAINFO|SSL_CERT_\w+)$/i;

export interface Access {
  root: Folder;
  secrets: Secrets;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export interface GitOptions {
  cwd?: string;
  env?: Record<string, string>;
  settings?: Record<string, string>;
  input?: string | Buffer;
  mayExitWith?: number;
}

/** Git with no configuration but the repository's own. Settings go by the environment, unseen. */
export async function git(
  dir: string,
  words: string[],
  access: Access,
  options: GitOptions,
): Promise<string> {
  const { env, secrets, signal } = access;
  const settings = Object.entries({
    "gc.autoDetach": "false",
    "core.quotePath": "false",
    ...options.settings,
  });
  signal.throwIfAborted();
  const child = execa("git", words, {
    cwd: options.cwd ?? "/",
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
      GIT_DIR: dir,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_TERMINAL_PROMPT: "0",
      GIT_CONFIG_COUNT: String(settings.length),
      ...Object.fromEntries(
        settings.flatMap(([key, value], index) => [
          [`GIT_CONFIG_KEY_${index}`, key],
          [`GIT_CONFIG_VALUE_${index}`, value],
        ]),
      ),
      ...options.env,
    },
    extendEnv: false,
    input: options.input ?? "",
    reject: false,
    // In a group of its own, so that its helpers can be ended with it.
    detached: true,
  });
  const stop = (): void => endGroup(child.pid);
  signal.addEventListener("abort", stop);
  const result = await child.finally(() => signal.removeEventListener("abort", stop));
  signal.throwIfAborted();
  if (!result.failed || (options.mayExitWith && result.exitCode === options.mayExitWith))
    return result.stdout;
  if (result.code === "ENOENT")
    throw new Fault("git is not installed. As root, run: apt-get install git", { general: true });
  const verb = words.find((word) => /^[a-z]/.test(word));
  throw new Fault(
    `git ${verb} failed: ${clip(oneLine(secrets.maskError(result.stderr || (result.shortMessage ?? ""))), 400)}`,
  );
}

function endGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, "SIGTERM");
  } catch (error) {
    if (codeOf(error) !== "ESRCH") throw error;
  }
}
