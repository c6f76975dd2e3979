import { execa, type Options } from "execa";
import { Fault } from "../core/errors.ts";
import { clip, oneLine } from "../core/text.ts";

const USUAL_TIMEOUT_MS = 120_000;

export interface Launch {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: Uint8Array;
  timeoutMs?: number;
}

export interface Ran {
  ok: boolean;
  output: string;
  /** Why it failed, in the program's own words. */
  error: string;
}

/** The user's own corner of this machine, and its programs. */
export class Machine {
  readonly uid = process.getuid?.() ?? 0;
  /** Under su or sudo the environment names nobody's or another user's, so it comes from the uid. */
  readonly runtimeDir = `/run/user/${this.uid}`;
  /** The rootless daemon's, which is the one that units use, whatever DOCKER_HOST says. */
  readonly dockerSocket = `${this.runtimeDir}/docker.sock`;
  readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly home: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.env = {
      ...env,
      XDG_RUNTIME_DIR: this.runtimeDir,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.runtimeDir}/bus`,
      DOCKER_HOST: `unix://${this.dockerSocket}`,
      DOCKER_CONTEXT: undefined,
      GIT_TERMINAL_PROMPT: "0",
    };
  }

  async try(command: string[], launch: Launch = {}): Promise<Ran> {
    const [program = "", ...args] = command;
    const { input } = launch;
    const result = await execa(program, args, {
      ...this.options(launch),
      ...(input ? { input } : { stdin: "ignore" }),
      timeout: launch.timeoutMs ?? USUAL_TIMEOUT_MS,
    });
    const words = [result.stderr, result.stdout, result.shortMessage]
      .map(String)
      .find((text) => text.trim());
    // A failed `docker build` prints all its progress first, and the cause last.
    const cause = words?.split(/^ERROR: /m).at(-1) ?? "";
    const error = result.code === "ENOENT" ? `${program} is not installed` : cause;
    return {
      ok: !result.failed,
      output: String(result.stdout ?? ""),
      error: clip(oneLine(error.slice(-1500)), 1500),
    };
  }

  /** Gives the output, or throws a Fault that ends with `advice`. */
  async run(command: string[], advice: string, launch?: Launch): Promise<string> {
    const { ok, output, error } = await this.try(command, launch);
    if (ok) return output;
    throw new Fault(
      `\`${clip(command.join(" "), 120)}\` failed: ${error.replace(/\.$/, "")}. ${advice}`,
    );
  }

  /** What the user's systemd gives to its units, which is not what a shell has. */
  async timerEnv(): Promise<NodeJS.ProcessEnv> {
    const command = ["systemctl", "--user", "show-environment", "--output=json"];
    const { ok, output } = await this.try(command);
    // An old systemctl ignores --output here.
    return ok && output.startsWith("{") ? (JSON.parse(output) as NodeJS.ProcessEnv) : this.env;
  }

  /** Lends a program this process's terminal, and gives its exit code. */
  async handOver(
    command: string[],
    launch: Launch & { signal: AbortSignal; quiet?: boolean },
  ): Promise<number> {
    const [program = "", ...args] = command;
    const result = await execa(program, args, {
      ...this.options(launch),
      // With `quiet`, what it prints is progress and not this command's result.
      stdio: ["inherit", launch.quiet ? 2 : "inherit", "inherit"],
      cancelSignal: launch.signal,
      forceKillAfterDelay: 30_000,
    });
    launch.signal.throwIfAborted();
    if (result.exitCode !== undefined) return result.exitCode;
    throw new Fault(
      `${program} did not run to its end: ${result.shortMessage}. Run: cronrig doctor`,
    );
  }

  private options({ cwd, env }: Launch): Options {
    return { cwd, env: { ...this.env, ...env }, extendEnv: false, reject: false };
  }
}
