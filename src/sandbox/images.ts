import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type Dockerode from "dockerode";
import { execa } from "execa";
import { Fault } from "../core/errors.ts";
import { clip, oneLine } from "../core/text.ts";
import { isDockerfile } from "../rig/sandbox.ts";
import { listSources } from "../rig/source.ts";
import type { ContainerSettings } from "./container.ts";

/** Pulls or builds an image the first time that it is needed. A build is tagged by its folder's content. */
export async function obtainImage(
  docker: Dockerode,
  name: string,
  { rig, socket }: ContainerSettings,
  signal: AbortSignal,
): Promise<Dockerode.ImageInspectInfo> {
  const folder = join(rig.dir, dirname(name));
  const tag = isDockerfile(name) ? `cronrig-agent:${hashOf(folder, basename(name))}` : name;
  const found = await docker
    .getImage(tag)
    .inspect()
    .catch(() => undefined);
  if (found) return found;

  const words = isDockerfile(name)
    ? ["build", "--quiet", "--tag", tag, "--file", join(rig.dir, name), folder]
    : ["pull", "--quiet", "--", tag];
  const { failed, stderr, shortMessage } = await execa(
    "docker",
    ["--host", `unix://${socket}`, ...words],
    {
      stdin: "ignore",
      reject: false,
      cancelSignal: signal,
    },
  );
  if (!failed) return docker.getImage(tag).inspect();
  const cause = clip(
    oneLine((stderr || (shortMessage ?? "")).split(/^ERROR: /m).at(-1) ?? ""),
    400,
  );
  throw new Fault(`docker ${words[0]} of ${name} failed: ${cause}`, { general: true });
}

function hashOf(folder: string, dockerfile: string): string {
  const hash = createHash("sha256").update(dockerfile);
  for (const path of listSources(folder, ".").filter(
    (each) => !/(^|\/)(node_modules|\.git)\//.test(each),
  )) {
    hash.update(`\0${path}\0`).update(readFileSync(join(folder, path)));
  }
  return hash.digest("hex").slice(0, 16);
}
