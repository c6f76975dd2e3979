import { basename, dirname } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { modelServer, type Script } from "../../support/model-server.ts";
import type { Files } from "../../support/rig.ts";
import { forward } from "./vps/forward.ts";
import { ADDRESS, makeMachine, NODE_FOLDER } from "./vps/machine.ts";
import { pageBlocks } from "./vps/page.ts";
import { until } from "./vps/until.ts";

export { ADDRESS, pageBlocks, until };

export const USER = "rig";
export const HOME = `/home/${USER}`;

/** Node, its libraries, `sh` and a few core utilities. The user's CRONRIG_BASE_IMAGE names it. */
export const BASE_IMAGE = "test-node";

const PATH = `${NODE_FOLDER}/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin`;
const COMMAND_MS = 240_000;
const ARCHIVE = { encoding: "buffer", maxBuffer: 2 ** 30, stripFinalNewline: false } as const;

export interface ShellOptions {
  input?: string | Uint8Array;
  /** False returns a failure instead of throwing it. */
  reject?: boolean;
}

/**
 * Boots a Debian 13 machine with no route out, prepared as docs/deployment.md says: a lingering
 * user, rootless Docker (unless `docker` is false) and Node. The caller must `dispose` of it.
 */
export async function bootVps({ docker = true } = {}) {
  const machine = await makeMachine();
  const forwards: { close(): void }[] = [];

  async function shell(prefix: string[], script: string, options: ShellOptions) {
    const { input = "", reject = true } = options;
    const bash = ["bash", "-euo", "pipefail", "-c", script];
    const [program, ...args] = machine.inside([...prefix, ...bash]);
    const { stdout, stderr, exitCode, failed } = await execa(program, args, {
      env: { PATH, LANG: "C.UTF-8" },
      extendEnv: false,
      input,
      reject: false,
      timeout: COMMAND_MS,
    });
    if (failed && reject) throw new Error(`exit ${exitCode} from: ${script}\n${stderr}\n${stdout}`);
    return { stdout, stderr, exitCode, failed };
  }

  /** Runs a bash script, which stops at its first failure. */
  function root(script: string, options: ShellOptions = {}) {
    return shell([], script, options);
  }

  /** The same as the user, in the home folder, with the environment of an SSH login. */
  function user(script: string, options: ShellOptions = {}) {
    const become = ["setpriv", "--reuid", USER, "--regid", USER, "--init-groups"];
    const login = [
      `HOME=${HOME}`,
      `USER=${USER}`,
      `PATH=${HOME}/.local/bin:${PATH}`,
      "XDG_RUNTIME_DIR=/run/user/1000",
      `CRONRIG_BASE_IMAGE=${BASE_IMAGE}`,
    ];
    return shell([...become, "env", "--chdir", HOME, ...login], script, options);
  }

  /** Switches the machine on, and waits until it has started. */
  async function boot() {
    await machine.powerOn();
    // It is degraded because it cannot load kernel modules.
    await until("the boot", async () => {
      const { stdout } = await root("systemctl is-system-running --wait", { reject: false });
      return ["running", "degraded"].includes(stdout);
    });
  }

  /** A URL on this machine's loopback, as the VPS reaches it. It survives a reboot. */
  async function expose(url: string, address = ADDRESS) {
    const { port, host } = new URL(url);
    const forwarded = await forward(machine.network, address, Number(port));
    forwards.push(forwarded);
    return url.replace(host, `${address}:${forwarded.port}`);
  }

  const vps = {
    root,
    user,
    boot,
    expose,
    /** Pulls the plug: every process dies at once. The disk stays for the next `boot`. */
    kill: machine.powerOff,

    /** Writes files as the user, under a folder given from the home folder. */
    async write(folder: string, files: Files) {
      for (const [path, content] of Object.entries(files)) {
        const raw = typeof content === "string" || Buffer.isBuffer(content);
        const input = raw ? content : stringify(content);
        await user(`install -D --mode 644 /dev/null '${folder}/${path}'; cat >"$_"`, { input });
      }
    },

    /** Copies a file or folder of this machine into a folder of the user's, under its own name. */
    async copyIn(source: string, folder = ".") {
      const tar = ["--create", "--directory", dirname(source), basename(source)];
      const { stdout: input } = await execa("tar", tar, ARCHIVE);
      await user(`mkdir -p '${folder}'; tar --extract --directory '${folder}'`, { input });
    },

    /** A scripted model server at the second address, until the test ends. */
    async modelServer(script: Script) {
      const server = await modelServer(script);
      return { ...server, url: await expose(server.url) };
    },

    async dispose() {
      for (const forwarded of forwards) forwarded.close();
      await machine.dispose();
    },
  };

  try {
    await boot();
    await prepare(vps, docker);
  } catch (error) {
    await vps.dispose();
    throw error;
  }
  return vps;
}

export type Vps = Awaited<ReturnType<typeof bootVps>>;

type Shell = (script: string) => Promise<unknown>;

async function prepare({ root, user }: { root: Shell; user: Shell }, docker: boolean) {
  // The tree holds the packages already, Node is the one that runs the tests, and the kernel is
  // not the VPS's to load modules into.
  await root(`apt-get() { :; }
    modprobe() { install -D <(echo "$1") "/lib/modules/$(uname -r)/modules.builtin"; }
    ${pageBlocks("Prepare the host")[0]}`);
  await root(`cd ${NODE_FOLDER}/bin
    for name in npm npx; do ln -s ../lib/node_modules/npm/bin/$name-cli.js $name; done
    systemctl start user@1000.service`);
  await user(`git config --global user.name Operator
    git config --global user.email operator@example.org
    git config --global init.defaultBranch main
    npm config set offline=true audit=false fund=false update-notifier=false`);
  if (!docker) return;

  await user(pageBlocks("Start rootless Docker")[0]);
  await user(`programs=$(which node sh env cat ls sleep mkdir rm ln id)
    libraries=$(ldd $programs | grep -o '/[^ ]*\\.so[^ ]*' | sort -u)
    tar --create --dereference --absolute-names $programs $libraries /bin/sh /etc/{passwd,group} \\
      --transform 's,^${NODE_FOLDER},usr/local,;s,^/,,' | docker import - ${BASE_IMAGE}`);
}
