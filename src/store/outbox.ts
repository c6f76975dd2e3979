// A commit puts each message in outbox/. Delivery takes it out again, outside any commit: at
// worst that is forgotten in a power cut, and the message goes out twice under one key.
import type { Message } from "../core/channel.ts";
import { sha256 } from "../core/hash.ts";
import { prettyJson } from "../core/json.ts";
import type { Outgoing } from "../core/run.ts";
import { type Folder, tolerate } from "./folder.ts";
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

export interface Sender {
  rig: string;
  job: string | null;
  run: string | null;
}

/** Their names sort in the order of commit. */
export function letterChanges(
  root: Root,
  ledger: number,
  sender: Sender,
  messages: Outgoing[],
): Change[] {
  const at = new Date(root.clock.now()).toISOString();
  return messages.map(({ to, text, pull }, index) => {
    const key = sha256(JSON.stringify([sender.rig, sender.run ?? at, index, text])).slice(0, 32);
    const name = `${String(ledger).padStart(9, "0")}-${String(index).padStart(5, "0")}`;
    const letter: Letter = { key, ...sender, to, at, text, pull };
    return { kind: "write", path: `outbox/${name}.json`, content: prettyJson(letter) };
  });
}

export function listTray(root: Folder, tray: Tray): Queued[] {
  return root.names(tray).flatMap((file) => {
    const name = /^([\d-]+)\.json$/.exec(file)?.[1];
    return (name && readQueued(root, tray, name)) || [];
  });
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
