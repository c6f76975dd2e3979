import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Duplex, PassThrough } from "node:stream";
import Dockerode from "dockerode";
import { Fault, messageOf } from "../core/errors.ts";
import { INSIDE, type Sandbox, type Task } from "../core/sandbox.ts";
import { attend } from "./attend.ts";
import { obtainImage } from "./images.ts";
import { AGENT_PATH } from "./walls.ts";

const MEMORY_BYTES = 4 * 1024 ** 3;
const MOST_PROCESSES = 1024;

export interface ContainerSettings {
  socket: string;
  rig: { name: string; dir: string };
  /** For a step that names none. */
  image: string;
  lent: string[];
}

/** A one-shot rootless container for each task. */
export function containers(settings: ContainerSettings): Sandbox {
  const docker = new Dockerode({ socketPath: settings.socket });
  const clear = async (name: string): Promise<void> => {
    await docker.getContainer(name).remove({ force: true, v: true }).catch(unlessGone);
  };
  return {
    clear: (name) => clear(name).catch((error: unknown) => Promise.reject(dockerFault(error))),
    async run(task) {
      try {
        await checkRootless(docker, settings.socket);
        const image = await obtainImage(
          docker,
          task.image ?? settings.image,
          settings,
          task.signal,
        );
        const container = await docker.createContainer(describe(task, image, settings.lent));
        return await see(container, task).finally(() => clear(task.name));
      } catch (error) {
        task.signal.throwIfAborted();
        throw dockerFault(error);
      }
    },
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

async function see(container: Dockerode.Container, task: Task): Promise<number> {
  const talks = task.talk !== undefined;
  const options = { stream: true, stdout: true, stderr: true, stdin: talks, hijack: talks };
  const stream = (await container.attach(options)) as unknown as Duplex;
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  (container.modem as Dockerode["modem"]).demuxStream(stream, stdout, stderr);
  const drained = once(stream, "close")
    .catch(() => undefined)
    .then(() => void stdout.end());
  try {
    await container.start();
    const exit = Promise.all([container.wait(), drained]).then(
      ([end]) => (end as { StatusCode: number }).StatusCode,
    );
    const stop = (): void => void container.kill().catch(() => undefined);
    return await attend(task, { stdin: talks ? stream : null, stdout, stderr, exit, stop });
  } finally {
    stream.destroy();
  }
}

async function checkRootless(docker: Dockerode, socket: string): Promise<void> {
  const info = (await docker.info().catch(() => undefined)) as
    { SecurityOptions?: string[] } | undefined;
  if (info?.SecurityOptions?.includes("name=rootless")) return;
  throw new Fault(
    `exec needs rootless Docker, and none answers at ${socket}. Run \`cronrig doctor\`, or ` +
      "install bubblewrap and set runtime: host",
    // A daemon that is installed but down may come back.
    { general: true, passing: existsSync(join(homedir(), ".config/systemd/user/docker.service")) },
  );
}

function unlessGone(error: unknown): void {
  const { statusCode } = error as { statusCode?: number };
  if (statusCode !== 404 && statusCode !== 409) throw error;
}

function dockerFault(error: unknown): unknown {
  const fromDocker =
    error instanceof Error &&
    ("statusCode" in error || "address" in error || error.message.includes("socket hang up"));
  return fromDocker
    ? new Fault(`Docker failed: ${messageOf(error).trim()}`, { general: true })
    : error;
}
