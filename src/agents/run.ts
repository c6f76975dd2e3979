import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Assignment, FileChange, Handiwork, Ruling } from "../core/agent.ts";
import { fitsArgument } from "../core/argument.ts";
import { asFault, Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { INSIDE, type Sandbox } from "../core/sandbox.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, formatBytes, oneLine } from "../core/text.ts";
import { named } from "../rig/named.ts";
import type { Rig } from "../rig/rig.ts";
import type { Folder } from "../store/folder.ts";
import { dismantle, makeScratch, type Scratch } from "./scratch.ts";
import { Transcript } from "./transcript.ts";
import { changesIn, layOut } from "./tree.ts";

export interface Workshop {
  rig: Rig;
  root: Folder;
  secrets: Secrets;
  env: NodeJS.ProcessEnv;
  sandbox: Sandbox;
}

/** Gives an agent its tree, runs it, and takes what it made. Nothing of it remains afterwards. */
export async function runAgent(workshop: Workshop, assignment: Assignment): Promise<Handiwork> {
  const { rig, root, secrets, sandbox } = workshop;
  const scratch = makeScratch(root, rig.sandbox.type);
  try {
    const collect = await prepareTree(workshop, assignment, scratch.dir);
    const transcript = await supervise(workshop, assignment, scratch);
    try {
      const result = readResult(join(scratch.dir, "io/result.json"), secrets);
      return { result, transcript, ...(await collect()) };
    } catch (error) {
      // What the agent has made unreadable is its own fault, and not the disk's.
      throw asFault(error) ?? error;
    }
  } finally {
    await dismantle(scratch, sandbox);
  }
}

/** Gives the means to collect the changes afterwards. */
async function prepareTree(
  workshop: Workshop,
  { tree, signal }: Assignment,
  dir: string,
): Promise<() => Promise<Pick<Handiwork, "files" | "patch">>> {
  const work = join(dir, "work");
  const vetted = (files: FileChange[]): FileChange[] => {
    for (const { path, base64 } of files) {
      checkForSecrets("a file's name", path, workshop.secrets);
      checkForSecrets(path, Buffer.from(base64 ?? "", "base64").toString(), workshop.secrets);
    }
    return files;
  };
  if ("files" in tree) {
    const before = layOut(work, tree.files);
    return async () => ({
      files: vetted(await changesIn(work, before, () => Promise.resolve(new Set()))),
      patch: null,
    });
  }

  const repo = named("repo", workshop.rig.repos, tree.repo);
  const { Mirror } = await import("./mirror.ts");
  const mirror = new Mirror(repo, { ...workshop, signal });
  const base = await mirror.fetch();
  const before = await mirror.checkOut(base, dir);
  return async () => {
    const files = vetted(await changesIn(work, before, (paths) => mirror.ignored(paths, dir)));
    for (const { path } of files) repo.policy.check("write", path);
    if (files.length === 0) return { files: [], patch: null };
    const diff = await mirror.diff(base, await mirror.commit(base, files, "", 0), files);
    return { files: [], patch: { repo: tree.repo, base, files, diff } };
  };
}

/** Gives the end of the transcript. */
async function supervise(
  { rig, secrets, sandbox }: Workshop,
  assignment: Assignment,
  scratch: Scratch,
): Promise<string> {
  const { command, network, image, signal, acp } = assignment;
  const transcript = new Transcript(secrets, Object.values(assignment.env), assignment.record);
  const agents = join(rig.dir, "agents");
  writeFileSync(join(scratch.dir, "io/context.json"), JSON.stringify(assignment.context));
  const env = {
    HOME: INSIDE.tmp,
    ...assignment.env,
    CRONRIG_CONTEXT: `${INSIDE.io}/context.json`,
    CRONRIG_RESULT: `${INSIDE.io}/result.json`,
  };
  checkVariables(env);
  const ruled = (ruling: Ruling): void =>
    assignment.ruled({ ...ruling, title: clip(oneLine(secrets.mask(ruling.title)), 300) });
  const talk = acp && (await import("./acp.ts")).converse(acp, transcript.add, ruled);

  let end = "";
  const code = await sandbox
    .run({
      ...scratch,
      agents: existsSync(agents) ? agents : undefined,
      command,
      env,
      network,
      image,
      signal,
      output: transcript.add,
      talk,
    })
    .finally(() => (end = transcript.close()));
  if (code === 0) return end;
  const lastWords = clip(oneLine(end.trimEnd().split("\n").slice(-3).join(" ").slice(-300)), 300);
  throw new Fault(`the agent exited with ${code}${lastWords && `: ${lastWords}`}`);
}

/** A NUL would end a value early, and what follows it could pass for the back end's own words. */
function checkVariables(env: Record<string, string>): void {
  for (const [name, value] of Object.entries(env)) {
    if (fitsArgument(`${name}=${value}`)) continue;
    throw new Fault(`the variable ${name} is over 128 KiB, or holds a NUL. Put it in \`context\``);
  }
}

function readResult(path: string, secrets: Secrets): string | null {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile() || stats.size > LIMITS.replyBytes) {
    const limit = formatBytes(LIMITS.replyBytes);
    throw new Fault(`the agent's result must be a plain file of up to ${limit}`);
  }
  const text = readFileSync(path, "utf8");
  // Writers of JSON differ in what they escape: Python every accent, Go `<`, PHP `/`.
  const unescaped = text.replace(
    /\\(u[\da-fA-F]{4}|["\\/bfnrt])/g,
    (escape) => JSON.parse(`"${escape}"`) as string,
  );
  checkForSecrets("its result", `${text}\n${unescaped}`, secrets);
  return text;
}

function checkForSecrets(subject: string, text: string, secrets: Secrets): void {
  if (secrets.mask(text) === text) return;
  throw new Fault(
    `the agent put a secret's value in ${secrets.mask(subject)}, so nothing that it made is taken`,
  );
}
