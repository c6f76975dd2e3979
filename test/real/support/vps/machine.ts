import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { until } from "./until.ts";

const CACHE = process.env.CRONRIG_TEST_CACHE ?? "/var/cache/cronrig-test";
const TREE = join(CACHE, "vps");

/** The VPS's second address, which its containers can reach, unlike 127.0.0.1. */
export const ADDRESS = "192.0.2.10";

/** Outside the system's folders, as a version manager would put it, so no unit finds it by luck. */
export const NODE_FOLDER = "/opt/node";

const INIT_GROUP = "payload/init.scope";

const NSPAWN_ENV = {
  SYSTEMD_NSPAWN_UNIFIED_HIERARCHY: "1",
  SYSTEMD_NSPAWN_API_VFS_WRITABLE: "network",
  SYSTEMD_NSPAWN_LOCK: "0",
  SYSTEMD_SECCOMP: "0",
};

/** A copy of the cached tree under systemd-nspawn, with a power switch. It starts switched off. */
export async function makeMachine() {
  if (!existsSync(join(TREE, ".packages"))) {
    throw new Error(`${TREE} is missing. .ci/install/vps.sh makes it`);
  }
  const folder = mkdtempSync(join(CACHE, "running-"));
  const groups = ownGroups().map((group) => join(group, `cronrig-${basename(folder)}`));
  const script = join(import.meta.dirname, "hardware.sh");
  // Detached, so that Ctrl-C does not interrupt its cleaning up.
  const hardware = execa(
    "unshare",
    ["--mount", "--net", "bash", script, TREE, folder, ADDRESS, ...groups],
    { detached: true, cleanup: false },
  );
  await Promise.race([once(hardware.stdout, "data"), hardware]);
  const network = `/proc/${hardware.pid}/ns/net`;

  let nspawn: ResultPromise | undefined;
  let initPid: string | undefined;

  async function powerOn() {
    const enter = ["nsenter", `--mount=/proc/${hardware.pid}/ns/mnt`];
    const command = [...enter, "systemd-nspawn", ...nspawnFlags(folder, network)];
    const [program, ...args] = inGroups(groups, command);
    const started = execa(program, args, {
      env: NSPAWN_ENV,
      stdin: "ignore",
      all: true,
      reject: false,
    });
    nspawn = started;
    initPid = await until("the VPS's systemd", async () => {
      if (started.exitCode !== null) throw new Error(`no boot: ${(await started).all}`);
      return processesIn(join(groups[0], INIT_GROUP))[0];
    });
  }

  async function powerOff() {
    // The kernel kills a whole PID namespace with its first process.
    if (initPid !== undefined) process.kill(Number(initPid), "SIGKILL");
    await nspawn;
    initPid = nspawn = undefined;
    await execa("find", [...groups, "-mindepth", "1", "-depth", "-type", "d", "-delete"]);
  }

  /** The command line that runs `command` inside the machine, as root. */
  function inside(command: string[]) {
    if (initPid === undefined) throw new Error("the VPS is switched off");
    // logind refuses a caller whose control group is outside the machine.
    const initGroups = groups.map((group) => join(group, INIT_GROUP)).filter(existsSync);
    return inGroups(initGroups, ["nsenter", "--target", initPid, "--all", ...command]);
  }

  async function dispose() {
    hardware.stdin.end();
    await Promise.all([hardware, nspawn]);
  }

  // /dev is made anew at each boot, and a real VPS has udev to open this node to its users.
  const disk = `/proc/${hardware.pid}/root${folder}/disk`;
  writeFileSync(join(disk, "etc/tmpfiles.d/tun.conf"), "z /dev/net/tun 0666\n");

  return { network, powerOn, powerOff, inside, dispose };
}

function nspawnFlags(folder: string, network: string) {
  const node = realpathSync(process.execPath);
  const npm = join(dirname(node), "../lib/node_modules/npm");
  return [
    `--directory=${folder}/disk`,
    `--machine=${basename(folder)}`,
    "--hostname=vps",
    // Docker's overlays cannot be stacked on the disk's own.
    `--bind=${folder}/home:/home`,
    `--bind-ro=${node}:${NODE_FOLDER}/bin/node`,
    `--bind-ro=${npm}:${NODE_FOLDER}/lib/node_modules/npm`,
    `--network-namespace-path=${network}`,
    "--boot",
    "--register=no",
    "--keep-unit",
    "--link-journal=no",
    "--resolv-conf=off",
    "--timezone=off",
    "--capability=all",
    "--console=pipe",
  ];
}

/** This process's control groups in the hierarchies that systemd uses, the unified one first. */
function ownGroups() {
  const lines = readFileSync("/proc/self/cgroup", "utf8").split("\n");
  const own = (hierarchy: string) =>
    lines.find((line) => line.split(":")[1] === hierarchy)?.split(":")[2] ?? "/";
  if (existsSync("/sys/fs/cgroup/cgroup.procs")) return [join("/sys/fs/cgroup", own(""))];
  return [
    join("/sys/fs/cgroup/unified", own("")),
    join("/sys/fs/cgroup/systemd", own("name=systemd")),
  ];
}

function inGroups(groups: string[], command: string[]) {
  const moves = groups.map((group) => `echo $$ >'${group}/cgroup.procs'`);
  return ["sh", "-ec", [...moves, 'exec "$@"'].join("\n"), "sh", ...command];
}

function processesIn(group: string) {
  const list = join(group, "cgroup.procs");
  return existsSync(list) ? readFileSync(list, "utf8").split("\n").filter(Boolean) : [];
}
