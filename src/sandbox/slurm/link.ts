import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { SECOND_MS } from "../../core/duration.ts";
import { Fault } from "../../core/errors.ts";
import { clientOptions } from "./cluster.ts";
import { Parts } from "./wire.ts";

/** It makes srun give up its place in the queue, or else is passed on to the node's script. */
const WITHDRAW = "SIGUSR2";
/** For a node to kill a program and say so. */
const GRACE_MS = 30 * SECOND_MS;

/** One srun, which does not outlive the runner. */
export class Link {
  readonly parts: Parts;
  readonly stderr = new PassThrough();
  /** The end of stderr, which srun shares with the program. */
  complaint = "";
  /** Why the task could not be sent, if that was this side's fault. */
  unsent: Fault | undefined;

  private readonly child;
  private readonly outgoing = new PassThrough();
  private patience: NodeJS.Timeout | undefined;
  private withdrawn = false;

  constructor(srun: string[], env: NodeJS.ProcessEnv, mark: string) {
    this.child = execa("setpriv", ["--pdeathsig", WITHDRAW, "--", ...srun], {
      ...clientOptions(env),
      buffer: false,
      // Ctrl-C is for the runner, which then ends the task in good order.
      detached: true,
    });
    this.parts = new Parts(this.child.stdout, mark);
    this.child.stderr.on("data", (bytes: Buffer) => {
      this.complaint = (this.complaint + bytes.toString()).slice(-1000);
      if (!this.withdrawn) this.stderr.write(bytes);
    });
    // A node that has gone shows in what it fails to say.
    pipeline(this.outgoing, this.child.stdin).catch(() => undefined);
  }

  /** Leaves stdin open afterwards, since its end would kill the program. */
  send(input: AsyncIterable<Buffer>): void {
    pipeline(input, this.outgoing, { end: false }).catch((error: unknown) => {
      if (error instanceof Fault) this.unsent = error;
      this.child.stdin.end();
    });
  }

  /** Has the node kill the program. It still sends back the tree. */
  readonly stop = (): void => {
    this.outgoing.unpipe();
    this.child.stdin.end();
    this.patience ??= setTimeout(() => this.child.kill("SIGKILL"), GRACE_MS);
  };

  /** The program is dead, and its tree may take as long as it needs. */
  relax(): void {
    clearTimeout(this.patience);
    this.patience = undefined;
  }

  /** Ends the job at whatever stage it is. */
  readonly withdraw = (): void => {
    this.withdrawn = true;
    this.stop();
    this.child.kill(WITHDRAW);
  };

  /** Waits for srun's end, and says whether the node's script ran to its own. */
  async finish(): Promise<boolean> {
    await pipeline(this.parts.rest(), new PassThrough().resume());
    const { failed } = await this.child;
    this.relax();
    this.outgoing.destroy();
    return !failed;
  }
}
