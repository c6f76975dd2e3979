import type { PullRequest } from "../core/agent.ts";
import type { Channel } from "../core/channel.ts";
import { MINUTE_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import { branchFor, Forge } from "../forge/forge.ts";
import { plainMarkdown, plainTitle } from "../forge/markdown.ts";
import type { Connection } from "../forge/request.ts";
import type { Repo } from "../rig/repos.ts";
import type { Access } from "./git.ts";
import { Mirror } from "./mirror.ts";

/** A repository as a place to deliver to. */
export function publisher(repo: Repo, outside: Omit<Access & Connection, "signal">): Channel {
  return {
    timeoutMs: 3 * MINUTE_MS,
    split: (text) => [text],
    async send({ pull, at }, signal) {
      if (!pull || at === undefined) throw new Fault(`${repo.name} takes only pull requests`);
      const access = { ...outside, signal };
      await publish(new Forge(repo, access), new Mirror(repo, access), pull, Date.parse(at));
    },
  };
}

/** Each stage first looks whether it has been done, so this can be cut off anywhere and run again. */
async function publish(
  forge: Forge,
  mirror: Mirror,
  request: PullRequest,
  atMs: number,
): Promise<void> {
  const { patch, issue } = request;
  const branch = branchFor(issue);
  const title = plainTitle(request.title);
  let pull = await forge.findPull(branch);
  if (pull === undefined) {
    const commit = await mirror.commit(
      await mirror.have(patch.base),
      patch.files,
      `${title}\n`,
      atMs,
    );
    await mirror.push(commit, branch);
    const body = `${plainMarkdown(request.body)}\n\nCloses #${issue}`.trim();
    pull = await forge.openPull({ branch, title, body });
  }
  const marker = `<!-- cronrig: pull ${pull} -->`;
  if (await forge.hasComment(issue, marker)) return;
  await forge.comment(issue, `A change for this is proposed in #${pull}.\n\n${marker}`);
}
