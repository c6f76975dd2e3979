import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Job } from "../check/job.ts";
import { secretsNeeded } from "../check/secrets.ts";
import { messageOf } from "../core/errors.ts";
import type { Rig } from "../rig/rig.ts";
import { SecretStore } from "../store/secrets.ts";
import { secretsOf } from "../units/places.ts";
import { Docker } from "./docker.ts";
import type { Machine } from "./machine.ts";

const SET_UP_TOOL = "dockerd-rootless-setuptool.sh";

export interface Finding {
  check: string;
  ok: boolean;
  detail: string;
  /** What mends it. */
  fix?: string;
}

export function finding(
  check: string,
  ok: boolean,
  good: string,
  bad: string,
  fix: string,
): Finding {
  return ok ? { check, ok, detail: good } : { check, ok, detail: bad, fix };
}

/** All that must hold before timers can work. `install` refuses unless it does. */
export async function readiness(machine: Machine, rig: Rig, jobs: Job[]): Promise<Finding[]> {
  const sandbox = jobs.some(({ needs }) => needs.sandbox) ? rig.sandbox.type : undefined;
  const docker = [
    ...(rig.runtime === "docker" || sandbox === "docker" ? [daemon(machine)] : []),
    ...(rig.runtime === "docker" ? [compose(machine)] : []),
    ...(sandbox === "bubblewrap" ? [bubblewrap(machine)] : []),
    ...(sandbox === "slurm" ? [slurm(machine, rig.sandbox.partition)] : []),
  ];
  return [
    ...secrets(machine, rig, jobs),
    ...zones(jobs),
    linger(machine),
    ...(await Promise.all([bus(machine), ...docker])),
  ];
}

function secrets({ home }: Machine, rig: Rig, jobs: Job[]): Finding[] {
  // A timer never sees this shell's environment.
  const store = new SecretStore(join(home, secretsOf(rig.name)), {});
  return secretsNeeded(rig, jobs).map((name) =>
    finding(
      "secret",
      store.source(name) === "stored",
      `${name} is stored`,
      `the secret ${name} is not stored`,
      `Run: cronrig secret set ${name}`,
    ),
  );
}

/** Node carries its own zones, but systemd reads the machine's. */
function zones(jobs: Job[]): Finding[] {
  const names = new Set(jobs.filter(({ schedule }) => schedule).map(({ zone }) => zone));
  return [...names].map((zone) =>
    finding(
      "time zone",
      zone === "UTC" || existsSync(join("/usr/share/zoneinfo", zone)),
      `systemd knows ${zone}`,
      `systemd does not know the time zone ${zone}`,
      "As root, run: apt-get install tzdata tzdata-legacy",
    ),
  );
}

function linger({ uid }: Machine): Finding {
  const user = userName(uid);
  return finding(
    "linger",
    existsSync(join("/var/lib/systemd/linger", user)),
    "timers run while nobody is logged in",
    "linger is off, so timers would stop at logout",
    `As root, run: loginctl enable-linger ${user}`,
  );
}

async function bus(machine: Machine): Promise<Finding> {
  const { ok, output, error } = await machine.try([
    "systemctl",
    "--user",
    "show",
    "--property=Version",
  ]);
  return finding(
    "user bus",
    ok,
    `systemd ${output.replace("Version=", "")} answers`,
    `the user's systemd does not answer (${error})`,
    `As root, run: apt-get install dbus-user-session && systemctl restart user@${machine.uid}`,
  );
}

async function daemon(machine: Machine): Promise<Finding> {
  // Debian keeps the set-up tool where it cannot find the docker command.
  const link = "ln -sf /usr/share/docker.io/contrib/dockerd-rootless*.sh /usr/bin/";
  const first = existsSync(`/usr/bin/${SET_UP_TOOL}`) ? "Run" : `As root, run: ${link}. Then run`;
  const fix = `${first}: XDG_RUNTIME_DIR=${machine.runtimeDir} ${SET_UP_TOOL} install (or set runtime: host)`;
  try {
    const { version, rootless, hasControllers } = await new Docker(machine).facts();
    const limits = hasControllers
      ? ""
      : ", but it has no cgroup controllers, so it ignores memory limits";
    return finding(
      "docker",
      rootless,
      `Docker ${version} is rootless${limits}`,
      "Docker runs as root",
      fix,
    );
  } catch (error) {
    const installed = existsSync(join(machine.home, ".config/systemd/user/docker.service"));
    const [detail = "", start] = messageOf(error).split(". ");
    return { check: "docker", ok: false, detail, fix: installed ? start : fix };
  }
}

async function compose(machine: Machine): Promise<Finding> {
  // Units look for programs only here.
  const env = { PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin" };
  const { ok, output, error } = await machine.try(["docker", "compose", "version", "--short"], {
    env,
  });
  return finding(
    "compose",
    ok,
    `Compose ${output}`,
    `\`docker compose\` does not work (${error})`,
    "As root, run: apt-get install docker-cli docker-compose",
  );
}

async function bubblewrap(machine: Machine): Promise<Finding> {
  const { ok, error } = await machine.try([
    "bwrap",
    "--unshare-all",
    "--ro-bind",
    "/",
    "/",
    "true",
  ]);
  const fix = "As root, run: apt-get install bubblewrap";
  return finding("sandbox", ok, "bubblewrap works", `bubblewrap does not work (${error})`, fix);
}

async function slurm(machine: Machine, partition: string | undefined): Promise<Finding> {
  const only = partition === undefined ? [] : [`--partition=${partition}`];
  const { ok, output, error } = await machine.try(["sinfo", "--noheader", "--format=%N", ...only]);
  return finding(
    "sandbox",
    ok && output !== "",
    `Slurm has the nodes ${output}`,
    ok ? "Slurm has no nodes in that partition" : `Slurm does not answer (${error})`,
    "Install slurm-client, and check sandbox.partition against: sinfo",
  );
}

function userName(uid: number): string {
  try {
    return userInfo().username;
  } catch {
    return String(uid);
  }
}
