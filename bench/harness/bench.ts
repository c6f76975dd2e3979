import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { SampleModel } from "../../scripts/build/sample-rig.ts";

const PROBE = join(import.meta.dirname, "probe.cjs");
const TIMEOUT_MS = 300_000;

/** One Node process. */
export interface Command {
  /** Default: the one that runs the benchmark. */
  node?: string;
  args: string[];
  env?: Record<string, string>;
  /** How often it must call the model. A process that skipped its work would look fast. */
  requests: number;
  /** Default: 0. */
  exit?: number;
}

/** Prepares a command, off the clock. */
export type Contestant = () => Command | Promise<Command>;

export interface Sample {
  /** By the chosen clock. */
  ms: number;
  wallMs: number;
  peakMiB: number;
}

export class Bench {
  constructor(
    readonly model: SampleModel,
    private readonly scratch: string,
    private readonly clock: "wall" | "cpu",
  ) {}

  newFolder(): string {
    return mkdtempSync(join(this.scratch, "work-"));
  }

  /** Medians. The contestants take turns, so drift hits all alike, after one untimed round. */
  async compare<Name extends string>(
    rounds: number,
    contestants: Record<Name, Contestant>,
  ): Promise<Record<Name, Sample>> {
    const entries = Object.entries<Contestant>(contestants).map(([name, prepare]) => ({
      name,
      prepare,
      samples: [] as Sample[],
    }));
    for (let round = 0; round <= rounds; round++) {
      for (const { prepare, samples } of entries) {
        const sample = await this.run(await prepare());
        if (round > 0) samples.push(sample);
      }
    }
    const medians = entries.map(({ name, samples }) => {
      const middle = (key: keyof Sample): number => median(samples.map((sample) => sample[key]));
      return [name, { ms: middle("ms"), wallMs: middle("wallMs"), peakMiB: middle("peakMiB") }];
    });
    return Object.fromEntries(medians) as Record<Name, Sample>;
  }

  async run(command: Command): Promise<Sample> {
    const { code, requests, wallMs, output, probed } = await this.launch(command, Infinity);
    if (code !== (command.exit ?? 0) || requests !== command.requests) {
      const calls = `${requests} of ${command.requests} model calls`;
      throw new Error(`node ${command.args.join(" ")}: exit ${code} after ${calls}\n${output}`);
    }
    const { cpuMs, peakMiB } = JSON.parse(probed) as { cpuMs: number; peakMiB: number };
    return { ms: this.clock === "cpu" ? cpuMs : wallMs, wallMs, peakMiB };
  }

  /** Sends SIGKILL while the command waits for its last answer. */
  async interrupt(command: Command): Promise<void> {
    const { requests, output } = await this.launch(command, command.requests);
    if (requests < command.requests) throw new Error(`It ended before the kill\n${output}`);
  }

  private async launch(command: Command, killAtRequest: number) {
    const startMs = performance.now();
    const child = spawn(command.node ?? process.execPath, ["--require", PROBE, ...command.args], {
      cwd: this.scratch,
      // Nothing is inherited: no proxy, no tracing key, and no NODE_EXTRA_CA_CERTS to slow Node.
      env: { HOME: this.scratch, DO_NOT_TRACK: "1", LANGSMITH_TRACING: "false", ...command.env },
      stdio: ["ignore", "pipe", "pipe", "pipe"],
      timeout: TIMEOUT_MS,
    });
    let requests = 0;
    this.model.onRequest = () => {
      requests += 1;
      if (requests === killAtRequest) child.kill("SIGKILL");
      return requests < killAtRequest;
    };
    const streams = Promise.all(child.stdio.slice(1).map((stream) => text(stream as Readable)));
    const [code] = (await once(child, "exit")) as [number | null];
    const wallMs = performance.now() - startMs;
    const [stdout = "", stderr = "", probed = ""] = await streams;
    return { code, requests, wallMs, output: stdout + stderr, probed };
  }
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}
