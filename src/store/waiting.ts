// A file in waiting/ holds each change that a person has yet to rule on.
import { prettyJson } from "../core/json.ts";
import type { Proposal } from "../core/run.ts";
import type { Folder } from "./folder.ts";
import { parseRunId } from "./run-paths.ts";
import type { Change } from "./stage.ts";

export interface Waiting extends Proposal {
  id: string;
  job: string;
  slot: string;
  /** What the person is asked. */
  question: string;
  /** A hash of the question and the proposal. An approval is of this and nothing else. */
  digest: string;
  expires: string;
}

export function readWaiting(root: Folder, id: string): Waiting | undefined {
  return parseRunId(id) && root.readJson<Waiting>(pathOf(id));
}

export function listWaiting(root: Folder): Waiting[] {
  return root.names("waiting").flatMap((name) => root.readJson<Waiting>(`waiting/${name}`) ?? []);
}

export function waitingChange(id: string, waiting: Waiting | undefined): Change {
  const path = pathOf(id);
  return waiting ? { kind: "write", path, content: prettyJson(waiting) } : { kind: "delete", path };
}

function pathOf(id: string): string {
  return `waiting/${id.replace("/", "@")}.json`;
}
