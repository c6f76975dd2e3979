import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type Dockerode from "dockerode";
import { execa } from "execa";
import { Fault } from "../core/errors.ts";
import { clip, oneLine } from "../core/text.ts";
import { isDockerfile } from "../rig/sandbox.ts";
import { listSources } from "../rig/source.ts";
import type { ContainerSettings } from "./container.ts";
import { answer } from "./daemon.ts";

/** Pulls or builds an image the first time that it is needed. A build is tagged by its folder's content. */
export async function obtainImage(
  docker: Dockerode,
  name: string,
  { rig, socket }: ContainerSettings,
  signal: AbortSignal,
): Promise<Dockerode.ImageInspectInfo> {
  const folder = join(rig.dir, dirname(name));
  const tag = isDockerfile(name) ? `cronrig-agent:${hashOf(folder, basename(name))}` : name;
  const inspect = (): Promise<Dockerode.ImageInspectInfo> =>
    answer(docker.getImage(tag).inspect(), { signal });
  const found = await inspect().catch(() => undefined);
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
  if (!failed) return inspect();
  const cause = clip(
    oneLine((stderr || (shortMessage ?? "")).split(/^ERROR: /m).at(-1) ?? ""),
    400,
  );
  throw new Fault(`docker ${words[0]} of ${name} failed: ${cause}`, { general: true });
}

function hashOf(folder: string, dockerfile: string): string {
  const hash = createHash("sha256").update(dockerfile);
  for (const name of listSources(folder, ".")) {
    if (/(^|\/)(node_modules|\.git)\//.test(name)) continue;
    const path = join(folder, name);
    const stats = lstatSync(path);
    // Only the owner's permission to run it, since the rest follows the umask of a checkout.
    hash.update(`\0${name}\0${stats.mode & 0o100}\0`);
    if (stats.isFile()) hash.update(readFileSync(path));
    if (stats.isSymbolicLink()) hash.update(readlinkSync(path));
  }
  return hash.digest("hex").slice(0, 16);
}
