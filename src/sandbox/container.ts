import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Duplex, PassThrough } from "node:stream";
import Dockerode from "dockerode";
import { Fault } from "../core/errors.ts";
import { INSIDE, type Sandbox, type Task } from "../core/sandbox.ts";
import { attend } from "./attend.ts";
import { answer, dockerFault } from "./daemon.ts";
import { obtainImage } from "./images.ts";
import { AGENT_PATH } from "./walls.ts";

const MEMORY_BYTES = 4 * 1024 ** 3;
const MOST_PROCESSES = 1024;
/** Less than systemd gives a runner to stop. */
const REMOVAL_MS = 12_000;

export interface ContainerSettings {
  socket: string;
  rig: { name: string; dir: string };
  /** For a step that names none. */
  image: string;
  lent: string[];
}

/** A one-shot rootless container for each task. */
export function containers(settings: ContainerSettings): Sandbox {
  // Each of these would otherwise follow DOCKER_HOST.
  const docker = new Dockerode({ socketPath: settings.socket, host: undefined, protocol: "http" });
  /** By task. A daemon that did not answer is not asked again by this process. */
  const removals = new Map<string, Promise<void>>();

  function clear(name: string): Promise<void> {
    const removal = removals.get(name) ?? remove(docker.getContainer(name));
    removals.set(name, removal);
    return removal;
  }

  async function run(task: Task): Promise<number> {
    // So far there is nothing to remove, even if there is no daemon to say so.
    removals.set(task.name, Promise.resolve());
    await checkRootless(docker, settings.socket, task.signal);
    const image = await obtainImage(docker, task.image ?? settings.image, settings, task.signal);
    task.signal.throwIfAborted();
    removals.delete(task.name);
    try {
      const container = await answer(docker.createContainer(describe(task, image, settings.lent)));
      return await see(container, task, () => clear(task.name));
    } finally {
      // A failure here must not hide how the task ended. The next `clear` reports it.
      await clear(task.name).catch(() => undefined);
    }
  }

  return {
    clear,
    run: (task) =>
      run(task).catch((error: unknown) => {
        task.signal.throwIfAborted();
        throw dockerFault(error);
      }),
  };
}

function describe(
  task: Task,
  image: Dockerode.ImageInspectInfo,
  lent: string[],
): Dockerode.ContainerCreateOptions {
  const path =
    image.Config.Env?.find((entry) => entry.startsWith("PATH="))?.slice(5) ??
    "/usr/local/bin:/usr/bin:/bin";
  const env = { ...task.env, PATH: `${AGENT_PATH}:${path}` };
  const bind = (Source: string, Target: string, ReadOnly: boolean): Dockerode.MountSettings => ({
    Type: "bind",
    Source,
    Target,
    ReadOnly,
  });
  const talks = task.talk !== undefined;
  return {
    name: task.name,
    Image: image.Id,
    Entrypoint: task.command,
    Cmd: [],
    Env: Object.entries(env).map((entry) => entry.join("=")),
    WorkingDir: INSIDE.work,
    // Rootless Docker maps this to the user who owns the scratch tree.
    User: "0",
    OpenStdin: talks,
    StdinOnce: talks,
    HostConfig: {
      Mounts: [
        ...(["work", "io", "tmp"] as const).map((name) =>
          bind(join(task.dir, name), INSIDE[name], false),
        ),
        ...(task.agents === undefined ? [] : [bind(task.agents, INSIDE.agents, true)]),
        ...lent.map((folder) => bind(folder, folder, true)),
      ],
      NetworkMode: task.network ? "bridge" : "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges:true"],
      Init: true,
      Memory: MEMORY_BYTES,
      PidsLimit: MOST_PROCESSES,
      LogConfig: { Type: "none", Config: {} },
    },
  };
}

async function see(
  container: Dockerode.Container,
  task: Task,
  clear: () => Promise<void>,
): Promise<number> {
  const talks = task.talk !== undefined;
  const options = { stream: true, stdout: true, stderr: true, stdin: talks, hijack: talks };
  const stream = (await answer(container.attach(options))) as unknown as Duplex;
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  (container.modem as Dockerode["modem"]).demuxStream(stream, stdout, stderr);
  const drained = once(stream, "close")
    .catch(() => undefined)
    .then(() => void stdout.end());
  try {
    await answer(container.start());
    let stop = (): void => undefined;
    const exit = new Promise<number>((resolve, reject) => {
      Promise.all([container.wait(), drained]).then(
        ([end]) => resolve((end as { StatusCode: number }).StatusCode),
        reject,
      );
      stop = () => {
        void clear()
          .then(() => resolve(137), reject)
          .finally(() => stream.destroy());
      };
    });
    // During a talk, nothing waits on it yet.
    exit.catch(() => undefined);
    return await attend(task, { stdin: talks ? stream : null, stdout, stderr, exit, stop });
  } finally {
    stream.destroy();
  }
}

async function remove(container: Dockerode.Container): Promise<void> {
  try {
    await answer(container.remove({ force: true, v: true }), { limitMs: REMOVAL_MS });
  } catch (error) {
    // It is gone, or someone else is removing it.
    const { statusCode } = error as { statusCode?: number };
    if (statusCode !== 404 && statusCode !== 409) throw dockerFault(error);
  }
}

async function checkRootless(
  docker: Dockerode,
  socket: string,
  signal: AbortSignal,
): Promise<void> {
  const info = (await answer(docker.info(), { signal }).catch(() => undefined)) as
    { SecurityOptions?: string[] } | undefined;
  if (info?.SecurityOptions?.includes("name=rootless")) return;
  throw new Fault(
    `exec needs rootless Docker, and none answers at ${socket}. Install or start it ` +
      "(`cronrig doctor` says how), or install bubblewrap and set runtime: host",
    // A daemon that is installed but down may come back.
    { general: true, passing: existsSync(join(homedir(), ".config/systemd/user/docker.service")) },
  );
}
