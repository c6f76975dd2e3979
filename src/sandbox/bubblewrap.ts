import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";
import { Fault } from "../core/errors.ts";
import type { Sandbox } from "../core/sandbox.ts";
import { attend } from "./attend.ts";
import { bubblewrapWords } from "./walls.ts";

const INSTALL = "As root, run: apt-get install bubblewrap";

export function bubblewrap(env: NodeJS.ProcessEnv, lent: string[]): Sandbox {
  return {
    // The kernel ends a sandbox when its runner dies.
    clear: () => Promise.resolve(),
    async run(task) {
      const program = (env.PATH ?? "")
        .split(":")
        .map((folder) => join(folder, "bwrap"))
        .find((path) => existsSync(path));
      if (!program) throw unavailable("exec needs bubblewrap, which is not installed");

      const child = execa(program, ["--json-status-fd", "3", ...bubblewrapWords(task, lent)], {
        env: task.env,
        extendEnv: false,
        stdio: [task.talk ? "pipe" : "ignore", "pipe", "pipe", "pipe"],
        buffer: false,
        reject: false,
        // Ctrl-C is for the runner, which then ends the sandbox in good order.
        detached: true,
      });
      let status = "";
      let complaint = "";
      (child.stdio[3] as Readable).on("data", (bytes: Buffer) => (status += bytes.toString()));
      child.stderr.once("data", (bytes: Buffer) => (complaint = bytes.toString().trim()));

      const stop = (): void => {
        const pid = /"child-pid": *(\d+)/.exec(status)?.[1];
        const ended = child.exitCode !== null || status.includes('"exit-code"');
        if (pid === undefined) child.kill("SIGKILL");
        else if (!ended) killQuietly(Number(pid));
      };
      const exit = child.then(({ exitCode }) => exitCode ?? 137);
      const { stdin, stdout, stderr } = child;
      const code = await attend(task, { stdin, stdout, stderr, exit, stop });
      // bubblewrap reports an exit code only for a program that it has started.
      if (code !== 0 && !status.includes('"exit-code"') && complaint.startsWith("bwrap:")) {
        throw unavailable(
          `bubblewrap cannot make a sandbox here (${complaint})`,
          "Check sandbox.lend, and that user namespaces are allowed",
        );
      }
      return code;
    },
  };
}

function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}

function unavailable(problem: string, advice = INSTALL): Fault {
  return new Fault(`${problem}. ${advice}`, { general: true });
}
