import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MINUTE_MS } from "../core/duration.ts";
import { sha256 } from "../core/hash.ts";
import { COMMIT_LABEL, Docker } from "./docker.ts";
import { copyEngine, engineHash, EXECUTABLE, warmUpWords, writeWarmUpRig } from "./engine.ts";
import type { Machine } from "./machine.ts";
import { DEFAULT_BASE } from "./release.ts";

const ENTRY = ["node", `/opt/cronrig/${EXECUTABLE}`];

// The runner is container root, which rootless Docker maps to the user who owns the runtime root.
const DOCKERFILE = `ARG BASE=${DEFAULT_BASE}
FROM $BASE AS warm
USER 0
COPY engine /opt/cronrig
COPY warm /warm
RUN ${JSON.stringify([...ENTRY, ...warmUpWords("/warm")])}

FROM $BASE
USER 0
ENV HOME=/nonexistent
COPY --from=warm /opt/cronrig /opt/cronrig
ENTRYPOINT ${JSON.stringify(ENTRY)}
`;

export interface ImageOrder {
  rig: string;
  base: string;
  commit: string | null;
  /** Pull the base afresh and build again, even if the tag exists. */
  refresh?: boolean;
}

/** Docker allows only single separators in a name, and none at its end. */
export function repositoryOf(rig: string): string {
  return `cronrig-${/[-_]{2}|[-_]$/.test(rig) ? sha256(rig).slice(0, 12) : rig}`;
}

/** The image holds only the engine, so no edit to the rig changes its tag. */
function imageTag(rig: string, base: string): string {
  return `${repositoryOf(rig)}:${sha256([engineHash(), base, DOCKERFILE].join("\n")).slice(0, 12)}`;
}

export async function ensureImage(
  machine: Machine,
  { rig, base, commit, refresh }: ImageOrder,
  say: (doing: string) => void,
): Promise<{ image: string; built: boolean }> {
  const image = imageTag(rig, base);
  if (!refresh && (await new Docker(machine).hasImage(image))) return { image, built: false };

  say(`building ${image} on ${base}`);
  const context = mkdtempSync(join(tmpdir(), "cronrig-image-"));
  try {
    copyEngine(join(context, "engine"));
    writeWarmUpRig(join(context, "warm"));
    writeFileSync(join(context, "Dockerfile"), DOCKERFILE);
    const flags = [
      ["--tag", image],
      ["--build-arg", `BASE=${base}`],
      ["--label", `${COMMIT_LABEL}=${commit ?? ""}`],
      ["--network", "none"],
      refresh ? ["--pull"] : [],
    ];
    const advice = `Check that this machine can pull ${base}, or choose another with --base`;
    await machine.run(["docker", "build", ...flags.flat(), context], advice, {
      timeoutMs: 30 * MINUTE_MS,
    });
    return { image, built: true };
  } finally {
    rmSync(context, { recursive: true, force: true });
  }
}
