import { stringify } from "yaml";
import type { Job } from "../check/job.ts";
import type { Rig } from "../rig/rig.ts";
import { MEMORY_LIMIT, TASK_LIMIT } from "./services.ts";

/** Taken from the user manager's environment, where they are set. */
const PASSED_THROUGH = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [
  name,
  name.toLowerCase(),
]);

/** The release's .env gives these. The defaults let `docker compose config` read a checkout. */
const ROOT = "${CRONRIG_ROOT:-/not-installed}";
const SECRETS = "${CRONRIG_SECRETS:-/not-installed}";

/** One service for each job. It is run from a release, never from the checkout. */
export function composeFile(rig: Rig, jobs: Job[]): string {
  const runner = {
    image: "${CRONRIG_IMAGE:-not-installed}",
    pull_policy: "never",
    init: true,
    read_only: true,
    cap_drop: ["ALL"],
    security_opt: ["no-new-privileges:true"],
    ipc: "none",
    mem_limit: MEMORY_LIMIT.toLowerCase(),
    pids_limit: TASK_LIMIT,
    network_mode: "bridge",
    logging: { driver: "none" },
    working_dir: "/rig",
    environment: [
      `CRONRIG_ROOT=${ROOT}`,
      "CRONRIG_SECRETS=/run/secrets",
      ...(rig.profile === undefined ? [] : [`CRONRIG_PROFILE=${literal(rig.profile)}`]),
      "CRONRIG_LOG",
      ...PASSED_THROUGH,
    ],
    volumes: volumesWith([]),
  };
  const services = jobs.map(({ name, needs }) => {
    const secrets = needs.secrets.size > 0 ? [...needs.secrets].sort() : undefined;
    const volumes = needs.mounts.size > 0 ? volumesWith([...needs.mounts].sort()) : undefined;
    return [name, { "<<": runner, command: ["fire", name], secrets, volumes }];
  });
  const names = [...new Set(jobs.flatMap(({ needs }) => [...needs.secrets]))].sort();
  const secrets = names.map((name) => [name, { file: `${SECRETS}/${name}` }]);
  const file = {
    name: `cronrig-${rig.name}`,
    "x-runner": runner,
    services: Object.fromEntries(services) as object,
    secrets: names.length > 0 ? (Object.fromEntries(secrets) as object) : undefined,
  };
  // Compose reads YAML 1.1, in which a job named `no` would be false.
  return stringify(file, { anchorPrefix: "runner", compat: "yaml-1.1", lineWidth: 0 })
    .replaceAll('"<<":', "<<:")
    .replace(/([&*]runner)1$/gm, "$1");
}

/** The host's folders keep their paths inside, so that messages name files as the operator does. */
function volumesWith(mounts: string[]): object[] {
  const logs = mounts.map(literal).map((folder) => bind(folder, folder, true));
  return [bind("./rig", "/rig", true), bind(ROOT, ROOT, false), ...logs];
}

function bind(source: string, target: string, readOnly: boolean): object {
  return { type: "bind", source, target, read_only: readOnly, bind: { create_host_path: false } };
}

/** Compose would take a dollar for a variable. */
function literal(text: string): string {
  return text.replaceAll("$", "$$$$");
}
