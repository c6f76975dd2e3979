/* eslint-disable @typescript-eslint/no-explicit-any -- tests edit the template's YAML freely */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { makeRig } from "../../support/rig.ts";

const MINUTE_MS = 60_000;
const START_MS = Date.parse("2027-03-01T00:00:05Z");

interface Repo {
  type: string;
  url: string;
  name: string;
  [key: string]: unknown;
}

/** The rig that `init --template issue-to-pr` makes, pointed at a forge on loopback. */
export async function issueRig(repo: Repo, token: string) {
  expect(new URL(repo.url).hostname).toBe("127.0.0.1");
  const rig = makeRig();
  rmSync(join(rig.dir, "rig.yaml"));
  expect((await rig.cli("init . --template issue-to-pr")).exitCode).toBe(0);

  function change(path: string, edit: (content: any) => unknown) {
    const content = parse(readFileSync(join(rig.dir, path), "utf8"));
    edit(content);
    rig.write({ [path]: content });
  }
  change("rig.yaml", ({ repos }) => Object.assign(repos.app, repo));
  change("jobs/fix.yaml", (job) => (job.retry = { attempts: 3, backoff: "1s" }));
  expect((await rig.cli("secret set FORGE_TOKEN", { input: token })).exitCode).toBe(0);

  let slot = 0;
  /** A moment in the present slot. */
  const at = (minutes = 0) => ({
    now: new Date(START_MS + (slot * 15 + minutes) * MINUTE_MS).toISOString(),
  });
  return {
    ...rig,
    change,
    at,
    agent: (script: string) => rig.write({ "agents/fix.sh": `set -eu\n${script}\n` }),
    /** Moves on to the next slot, and starts its timer's command. */
    start() {
      slot += 1;
      return rig.cli("fire fix", at());
    },
    /** Runs the next slot. */
    poll() {
      slot += 1;
      return rig.json("fire fix", at());
    },
  };
}
