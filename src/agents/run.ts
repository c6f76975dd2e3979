import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Assignment, FileChange, Handiwork } from "../core/agent.ts";
import { asFault, Fault } from "../core/errors.ts";
import { own } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { INSIDE, type Sandbox } from "../core/sandbox.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, formatBytes, oneLine } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import type { Folder } from "../store/folder.ts";
import { Mirror } from "./mirror.ts";
import { makeScratch, removeScratch } from "./scratch.ts";
import { Transcript } from "./transcript.ts";
import { changesIn, layOut } from "./tree.ts";

export interface Workshop {
  rig: Rig;
  root: Folder;
  secrets: Secrets;
  env: NodeJS.ProcessEnv;
  sandbox: Sandbox;
}

type Scratch = ReturnType<typeof makeScratch>;

/** Gives an agent its tree, runs it, and takes what it made. Nothing of it remains afterwards. */
export async function runAgent(workshop: Workshop, assignment: Assignment): Promise<Handiwork> {
  const { rig, root, secrets } = workshop;
  const scratch = makeScratch(root, rig.sandbox.type);
  try {
    const collect = await prepareTree(workshop, assignment, scratch.dir);
    const transcript = await supervise(workshop, assignment, scratch);
    const result = readResult(join(scratch.dir, "io/result.json"));
    if (result !== null) checkForSecrets("its result", result, secrets);
    // What the agent has made unreadable is its own fault, and not the disk's.
    const made = await collect().catch((error: unknown) =>
      Promise.reject(asFault(error) ?? (error as Error)),
    );
    return { result, transcript, ...made };
  } finally {
    removeScratch(scratch.dir);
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

  const repo = own(workshop.rig.repos, tree.repo);
  if (!repo) throw new Fault(`rig.yaml has no repo "${tree.repo}". Add it`);
  const mirror = new Mirror(repo, { ...workshop, signal });
  const base = await mirror.fetch();
  const before = await mirror.checkOut(base, dir);
  return async () => {
    const files = vetted(await changesIn(work, before, (paths) => mirror.ignored(paths, dir)));
    for (const { path } of files) repo.policy.check("write", path);
    if (files.length === 0) return { files: [], patch: null };
    const diff = await mirror.diff(base, await mirror.commit(base, files, "", 0));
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
  const transcript = new Transcript(
    { values: Object.values(assignment.env), mask: (text) => secrets.mask(text) },
    assignment.record,
  );
  const agents = join(rig.dir, "agents");
  writeFileSync(join(scratch.dir, "io/context.json"), JSON.stringify(assignment.context));
  const env = {
    HOME: INSIDE.tmp,
    ...assignment.env,
    CRONRIG_CONTEXT: `${INSIDE.io}/context.json`,
    CRONRIG_RESULT: `${INSIDE.io}/result.json`,
  };
  const talk = acp && (await import("./acp.ts")).converse(acp, transcript.add);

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

function readResult(path: string): string | null {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return null;
  if (stats.isFile() && stats.size <= LIMITS.replyBytes) return readFileSync(path, "utf8");
  throw new Fault(
    `the agent's result must be a plain file of up to ${formatBytes(LIMITS.replyBytes)}`,
  );
}

function checkForSecrets(subject: string, text: string, secrets: Secrets): void {
  if (secrets.mask(text) === text) return;
  throw new Fault(
    `the agent put a secret's value in ${secrets.mask(subject)}, so nothing that it made is taken`,
  );
}
