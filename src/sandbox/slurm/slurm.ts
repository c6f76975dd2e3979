import { Fault } from "../../core/errors.ts";
import type { Sandbox } from "../../core/sandbox.ts";
import type { SandboxSettings } from "../../rig/sandbox.ts";
import { cancel, clear, lastJob, refusal, srunWords } from "./cluster.ts";
import { dispatch } from "./dispatch.ts";

const MOST_TRIES = 3;

/** Ends that another node would only repeat. */
const VERDICTS: Record<string, string> = {
  TIMEOUT: "Slurm killed the agent at its time limit. Raise sandbox.time",
  OUT_OF_MEMORY: "Slurm killed the agent at its memory limit. Raise sandbox.memory",
};

/** A Slurm job for each task, inside bubblewrap on its node. No filesystem need be shared. */
export function slurm(env: NodeJS.ProcessEnv, settings: SandboxSettings): Sandbox {
  return {
    clear: (name) => clear(name, env),
    async run(task) {
      // The controller goes on giving work to a dead node until it has noticed.
      const avoided: string[] = [];
      let lastId: number | undefined;
      for (let tries = 1; tries <= MOST_TRIES; tries++) {
        task.signal.throwIfAborted();
        const srun = srunWords(task.name, settings, avoided);
        const outcome = await dispatch(task, { srun, env, lent: settings.lend });
        if ("code" in outcome) return outcome.code;

        const job = await lastJob(task.name, env);
        const verdict = VERDICTS[job?.state ?? ""];
        if (verdict) throw new Fault(verdict);
        if (!outcome.started && (!job?.node || job.id === lastId)) {
          if (tries === 1) throw refusal(outcome.complaint);
          break;
        }
        await cancel(task.name, env);
        if (job?.node && job.state !== "PREEMPTED") avoided.push(job.node);
        lastId = job?.id;
        task.output(Buffer.from(`\ncronrig: the task was lost on ${job?.node || "its node"}\n`));
      }
      throw new Fault("the task was lost, and no other Slurm node saw it through. Check `sinfo`", {
        passing: true,
        general: true,
      });
    },
  };
}
