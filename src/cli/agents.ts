import type { Job } from "../check/job.ts";
import type { Agent } from "../core/agent.ts";
import type { Sandbox } from "../core/sandbox.ts";
import { DEFAULT_BASE } from "../host/release.ts";
import type { SandboxType } from "../rig/sandbox.ts";
import type { Session } from "./session.ts";

/** None of this is loaded until a step has work for an agent. */
export function agentOf(session: Session): Agent {
  return async (assignment) => {
    const { runAgent } = await import("../agents/run.ts");
    const { rig, root, secrets, env } = session;
    const sandbox = await sandboxOf(session, rig.sandbox.type);
    return runAgent({ rig, root, secrets, env, sandbox }, assignment);
  };
}

/** Ends whatever the agents of killed runners have left, in a sweep or before a job. */
export async function clearUp(session: Session, job?: Job): Promise<void> {
  if (session.root.names("scratch").length === 0) return;
  // From inside a container, every runner on the host looks dead.
  const { runsInContainer } = await import("../units/services.ts");
  if (job && runsInContainer(session.rig, job)) return;
  const { clearLeftovers } = await import("../agents/scratch.ts");
  await clearLeftovers(session.root, (type) => sandboxOf(session, type));
}

async function sandboxOf(session: Session, type: SandboxType): Promise<Sandbox> {
  const { openSandbox } = await import("../sandbox/open.ts");
  const { rig, env, running, release } = session;
  const image = env.CRONRIG_BASE_IMAGE || (running ?? release)?.base;
  return openSandbox(type, rig, { env, image: image ?? DEFAULT_BASE });
}
