import type { Job } from "../check/job.ts";
import { MINUTE_MS, SECOND_MS } from "../core/duration.ts";
import type { Rig } from "../rig/rig.ts";
import { CONFIG_FOLDER, deploymentOf, secretsOf } from "./places.ts";
import { OWNER_KEY, type Section, type Unit, unitName, unitText } from "./unit.ts";

export const MEMORY_LIMIT = "1G";
export const TASK_LIMIT = 256;

/** What systemd can take from a user's process with no namespace of its own. */
const RESTRAINTS = {
  NoNewPrivileges: "yes",
  LockPersonality: "yes",
  RestrictRealtime: "yes",
  SystemCallArchitectures: "native",
  UMask: "0077",
};

const CHORES = {
  sweep: { about: "start what is due, and record what was missed", limit: "4min" },
  backup: { about: "back up the root", limit: "6h" },
};

/** No container gets the Docker socket, so the runner of a job with agents stays on the host. */
export function runsInContainer(rig: Rig, job: Job): boolean {
  return rig.runtime === "docker" && !job.needs.sandbox;
}

export function jobService(rig: Rig, job: Job, scheduled: Set<string>): Unit {
  const usesDocker = job.needs.sandbox ? rig.sandbox.type === "docker" : rig.runtime === "docker";
  const docker = usesDocker ? ["docker.service"] : [];
  const earlier = job.after
    .filter((dependency) => scheduled.has(dependency.job))
    .map((dependency) => `${unitName(rig.name, dependency.job)}.service`);
  const limitMs = (job.schedule?.longestWindowMs() ?? 0) + job.timeoutMs + MINUTE_MS;
  return {
    Unit: {
      ...identity(rig, job.name, job.description),
      Wants: docker,
      After: [...docker, ...earlier].join(" ") || undefined,
      OnFailure: sweepOf(rig),
    },
    Service: {
      ...oneShot(rig),
      ...(runsInContainer(rig, job) ? inContainer(rig, job) : onHost(rig, job)),
      SuccessExitStatus: "3 4",
      TimeoutStartSec: `${Math.ceil(limitMs / SECOND_MS)}s`,
      // A runner that has not stopped by then is frozen, and is keeping the next slot waiting.
      TimeoutStopSec: "15s",
    },
  };
}

/** One of cronrig's own commands, on the host. */
export function choreService(rig: Rig, chore: keyof typeof CHORES): Unit {
  const { about, limit } = CHORES[chore];
  return {
    Unit: {
      ...identity(rig, chore, about),
      // Each failed unit starts a sweep, and a burst of them must not use up systemd's allowance.
      ...(chore === "sweep" ? { StartLimitIntervalSec: "0" } : { OnFailure: sweepOf(rig) }),
    },
    Service: {
      ...oneShot(rig),
      ExecStart: `/bin/sh ./cronrig ${chore}`,
      ...RESTRAINTS,
      TimeoutStartSec: limit,
    },
  };
}

function sweepOf(rig: Rig): string {
  return `${unitName(rig.name, "sweep")}.service`;
}

export function identity(rig: Rig, name: string, about: string | undefined): Section {
  return {
    Description: unitText(`cronrig ${rig.name} ${name}${about ? `: ${about}` : ""}`),
    [OWNER_KEY]: rig.name,
  };
}

function oneShot(rig: Rig): Section {
  return {
    Type: "oneshot",
    WorkingDirectory: `%h/${deploymentOf(rig.name)}/current`,
    Environment: "CRONRIG_LOG=journal",
    SyslogIdentifier: `cronrig-${rig.name}`,
  };
}

function inContainer(rig: Rig, job: Job): Section {
  const container = unitName(rig.name, job.name);
  return {
    Environment: "CRONRIG_LOG=journal DOCKER_HOST=unix://%t/docker.sock",
    ExecStart: `docker compose run --rm -T --name ${container} ${job.name}`,
    // Killing the client, as a timeout does, would leave its container running.
    ExecStopPost: `-/bin/sh -c "docker rm -f ${container} >/dev/null 2>&1"`,
  };
}

/** As near to the container's walls as a user unit can come. `root` is a link in the release. */
function onHost(rig: Rig, job: Job): Section {
  const runner = { ExecStart: `/bin/sh ./cronrig fire ${job.name}`, ...RESTRAINTS };
  // Its agents get walls of their own, which cannot be built from inside these. Under
  // bubblewrap they share the runner's limits, which leave the machine enough to go on.
  if (job.needs.sandbox) return { ...runner, MemoryMax: "75%", TasksMax: "4096" };
  return {
    ...runner,
    PrivateUsers: "yes",
    PrivateTmp: "yes",
    ProtectSystem: "strict",
    ProtectHome: "read-only",
    ReadWritePaths: `%h/${deploymentOf(rig.name)}/current/root`,
    TemporaryFileSystem: `%h/${CONFIG_FOLDER}:ro`,
    BindReadOnlyPaths: [...job.needs.secrets]
      .sort()
      .map((name) => `-%h/${secretsOf(rig.name)}/${name}`),
    RestrictNamespaces: "yes",
    MemoryMax: MEMORY_LIMIT,
    TasksMax: String(TASK_LIMIT),
  };
}
