import type { Sandbox } from "../core/sandbox.ts";
import type { Rig } from "../rig/rig.ts";
import type { SandboxType } from "../rig/sandbox.ts";

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  /** The image for a step that names none, if rig.yaml names none either. */
  image: string;
}

/** There is no fallback from one to another, and none at all to running unconfined. */
export async function openSandbox(
  type: SandboxType,
  rig: Rig,
  { env, image }: Surroundings,
): Promise<Sandbox> {
  const { lend } = rig.sandbox;
  switch (type) {
    case "bubblewrap":
      return (await import("./bubblewrap.ts")).bubblewrap(env, lend);
    case "slurm":
      return (await import("./slurm/slurm.ts")).slurm(env, rig.sandbox);
    case "docker":
      return (await import("./container.ts")).containers({
        socket: `/run/user/${process.getuid?.()}/docker.sock`,
        rig,
        image: rig.sandbox.image ?? image,
        lent: lend,
      });
  }
}
