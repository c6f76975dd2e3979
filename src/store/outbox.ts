// A commit puts each message in outbox/. Delivery takes it out again, outside any commit: at
// worst that is forgotten in a power cut, and the message goes out twice under one key.
import type { Message } from "../core/channel.ts";
import { sha256 } from "../core/hash.ts";
import { prettyJson } from "../core/json.ts";
import { type Outgoing, type RunSummary, summarise } from "../core/run.ts";
import { type Folder, tolerate } from "./folder.ts";
import { pauseOf } from "./pauses.ts";
import { replaceFile } from "./replace-file.ts";
import type { Root } from "./root.ts";
import type { Change } from "./stage.ts";

export interface Letter extends Message {
  to: string;
  /** When it was committed. */
  at: string;
}

/** How its delivery has gone so far. */
export interface Tracking {
  /** Of a long text's pieces. */
  piecesSent: number;
  error?: string;
  notBeforeMs?: number;
  /** When the operator asked for it to be tried afresh. */
  renewedMs?: number;
}

export interface Queued {
  name: string;
  letter: Letter;
  tracking: Tracking;
}

/** `undelivered` has what was refused or went stale, until the operator retries or drops it. */
export type Tray = "outbox" | "undelivered";

/** A message as it is handed in. An alert has no job and no run. */
export type Posted = Outgoing & Pick<Message, "job" | "run" | "event">;

/** All the messages of one commit. Their names sort in the order of commit. */
export function letterChanges(root: Root, ledger: number, messages: Posted[]): Change[] {
  const { rig } = root;
  const at = new Date(root.clock.now()).toISOString();
  return messages.map((message, index) => {
    const name = `${String(ledger).padStart(9, "0")}-${String(index).padStart(5, "0")}`;
    // A run commits its own messages once, even across a restore. It can have several outcomes.
    const occasion = message.run !== null && !message.event ? message.run : [at, ledger];
    const key = sha256(JSON.stringify([rig, occasion, index, message.text])).slice(0, 32);
    const letter: Letter = { key, rig, at, ...message };
    return { kind: "write", path: `outbox/${name}.json`, content: prettyJson(letter) };
  });
}

export function eventsOf({ subscribers }: Root, run: RunSummary): Posted[] {
  const text = `${run.id} is ${run.outcome}${run.reason ? `: ${run.reason}` : ""}`;
  return subscribers.map((to) => ({ to, text, job: run.job, run: run.id, event: summarise(run) }));
}

/** A paused job says nothing, though its skipped slots are still news. */
export function isHeld(root: Folder, { job, event }: Letter): boolean {
  return job !== null && !event && pauseOf(root, job) !== undefined;
}

export function listTray(root: Folder, tray: Tray): Queued[] {
  return namesIn(root, tray).flatMap((name) => readQueued(root, tray, name) ?? []);
}

export function namesIn(root: Folder, tray: Tray): string[] {
  return root.names(tray).flatMap((file) => /^([\d-]+)\.json$/.exec(file)?.[1] ?? []);
}

export function readQueued(root: Folder, tray: Tray, name: string): Queued | undefined {
  const letter = root.readJson<Letter>(`${tray}/${name}.json`);
  const tracking = root.readJson<Tracking>(trackingPath(name)) ?? { piecesSent: 0 };
  return letter && { name, letter, tracking };
}

export function track(root: Folder, name: string, tracking: Tracking): void {
  replaceFile(root.path(trackingPath(name)), prettyJson(tracking));
}

export function removeLetter(root: Folder, tray: Tray, name: string): void {
  root.remove(`${tray}/${name}.json`);
  root.sync(tray);
  root.remove(trackingPath(name));
}

export function moveLetter(root: Folder, name: string, from: Tray, to: Tray): void {
  root.makeFolders(to);
  tolerate(["ENOENT"], () => root.rename(`${from}/${name}.json`, `${to}/${name}.json`));
}

function trackingPath(name: string): string {
  return `tracking/${name}.json`;
}
