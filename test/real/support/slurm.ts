// A real Slurm cluster in namespaces of its own, with no route out. It needs root.
// The nodes "one" and "two" have an empty /tmp each, so they see no rig and no root.
// The node "head", in a partition of that name, shares this machine's files.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

const ADDRESS = "192.0.2.10";
const NODES = ["one", "two", "head"];

const SETTINGS = `ClusterName=test
SlurmctldHost=head(${ADDRESS})
SlurmUser=root
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool-%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=/run/slurmctld.log
SlurmdLogFile=/run/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SlurmdParameters=config_overrides
SlurmdTimeout=10
MessageTimeout=5
ReturnToService=2
KillWait=2
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0
# A requeued job waits until its old credential has expired.
AuthInfo=cred_expire=10
${NODES.map((name, index) => `NodeName=${name} NodeAddr=${ADDRESS} Port=${7001 + index} CPUs=2 RealMemory=2000`).join("\n")}
PartitionName=agents Nodes=one,two Default=YES
PartitionName=single Nodes=one
PartitionName=head Nodes=head
`;

const CONTROLLER = `
ip link set lo up
ip address add ${ADDRESS}/32 dev lo
hostname head
mount -t tmpfs -o mode=755 tmpfs /run
mount --bind "$1/etc" /etc/slurm
mount --bind "$1/etc/hosts" /etc/hosts
mkdir /run/munge /run/state
mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
echo ready
read -r _`;

const NODE = `
if [ "$1" != head ]; then mount -t tmpfs tmpfs "$2"; mount -t tmpfs tmpfs /tmp; fi
slurmd -c -N "$1"
echo ready
read -r _`;

const RELAY = `const [, port, file] = process.argv;
net.createServer((near) => stream.pipeline(near, net.connect(file), near, () => {}))
  .listen(port, "127.0.0.1", () => console.log("ready"));`;

/** A shell as the first process of a namespace. All in there ends with it, and it with us. */
async function boot(before: string[], spaces: string[], script: string, args: string[]) {
  const unshare = ["unshare", "--mount", "--pid", "--fork", "--kill-child", ...spaces];
  const [program = "", ...words] = [...before, ...unshare, "bash", "-ec", script, "bash", ...args];
  const child = execa(program, words, {
    env: { PATH: "/usr/sbin:/usr/bin" },
    extendEnv: false,
    cwd: "/",
  });
  await Promise.race([once(child.stdout, "data"), child]);
  const childOf = (pid: number) =>
    Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ")[0]);
  return {
    pid: before.length === 0 ? childOf(child.pid!) : childOf(childOf(child.pid!)),
    stop: async () => void (child.stdin.end("\n"), await child.catch(() => undefined)),
  };
}

export async function startCluster() {
  const dir = mkdtempSync(join(tmpdir(), "cronrig-slurm-"));
  for (const folder of ["etc", "bin"]) mkdirSync(join(dir, folder));
  writeFileSync(join(dir, "etc/slurm.conf"), SETTINGS);
  writeFileSync(join(dir, "etc/hosts"), `127.0.0.1 localhost\n${ADDRESS} ${NODES.join(" ")}\n`);
  const controller = await boot([], ["--net", "--uts"], CONTROLLER, [dir]);
  const enter = ["nsenter", `--target=${controller.pid}`, "--net", "--mount", "--uts"];
  for (const name of ["srun", "sbatch", "squeue", "scancel", "scontrol", "sinfo"]) {
    const script = `#!/bin/sh\nexec ${enter.join(" ")} /usr/bin/${name} "$@"\n`;
    writeFileSync(join(dir, "bin", name), script, { mode: 0o755 });
  }

  const nodes = new Map<string, Awaited<ReturnType<typeof boot>>>();
  const run = async (name: string, ...words: string[]) =>
    (await execa(join(dir, "bin", name), words)).stdout;
  const cluster = {
    /** With this, Slurm's commands reach the cluster. */
    env: { PATH: `${join(dir, "bin")}:${process.env.PATH}` },
    run,
    /** A file's path as seen from outside. */
    pathOn: (node: string, path: string) => `/proc/${nodes.get(node)!.pid}/root${path}`,
    /** Makes a URL on this machine's loopback work on the cluster's too, by way of a socket file. */
    async expose(url: string) {
      const { port } = new URL(url);
      const file = join(dir, port);
      const outer = createServer((near) => {
        pipeline(near, connect(Number(port), "127.0.0.1"), near, () => undefined);
      });
      await once(outer.listen(file).unref(), "listening");
      const [program = "", ...words] = [
        ...enter,
        "--pid",
        process.execPath,
        "-e",
        RELAY,
        port,
        file,
      ];
      await once(execa(program, words, { reject: false }).stdout, "data");
      return url;
    },
    /** As in a power cut: its daemon, its tasks and its disk are gone. */
    async kill(node: string) {
      await nodes.get(node)!.stop();
      nodes.delete(node);
    },
    /** Starts the nodes that are not running, and waits until all are idle. */
    async revive() {
      for (const name of NODES.filter((each) => !nodes.has(each))) {
        nodes.set(name, await boot([...enter, "--pid"], ["--mount-proc"], NODE, [name, tmpdir()]));
      }
      for (let round = 0; round < 300; round++) {
        if ((await run("sinfo", "--noheader", "--format=%t")) === "idle") return;
        await sleep(200);
      }
      throw new Error(`The nodes are not idle:\n${await run("sinfo")}`);
    },
    async stop() {
      await Promise.all([...nodes.values()].map((node) => node.stop()));
      await controller.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await cluster.revive().catch(async (error: unknown) => {
    await cluster.stop();
    throw error;
  });
  return cluster;
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
