import { expect, test } from "vitest";
import { commit } from "../../src/store/commit.ts";
import { pendingRecord, settle } from "../../src/store/finish.ts";
import { type Folder, parentOf } from "../../src/store/folder.ts";
import { newestNumber, recordPath } from "../../src/store/ledger.ts";
import { listTray, removeLetter } from "../../src/store/outbox.ts";
import { SpendLog } from "../../src/store/spend.ts";
import { BadTarget } from "../../src/store/targets.ts";
import { atEveryCrash, NO_LUCK, powerCuts, report, SEED, seeded } from "./support/faults.ts";
import type { SimulatedDisk } from "./support/simulated-disk.ts";
import { diskAfter, filesUnder, openRoot, runJob, serialState } from "./support/world.ts";

const BEFORE = ["x", "y"];
const AFTER = [...BEFORE, "a"];

/** Job `a` writes count, appends to log.md, deletes flags/up and makes notes/a/note.md. */
function crashesOfOneRun(visit: (left: SimulatedDisk) => void) {
  atEveryCrash(diskAfter(...BEFORE), (disk) => runJob(openRoot(disk), "a"), visit);
}

function editByHand(root: Folder, path: string, text: string) {
  if (root.stat(path)?.kind === "folder") root.removeFolder(path);
  root.remove(path);
  root.makeFolders(parentOf(path));
  root.create(path, [text]);
  root.syncWayTo([path]);
}

test.each([
  ["a file that is replaced", "state/count", "7"],
  ["a file that is appended to", "state/log.md", "by hand"],
  ["a file that is deleted", "state/flags/up", "by hand"],
  ["a file that is new", "state/notes/a/note.md", "by hand"],
  ["a new folder's name", "state/notes/a", "by hand"],
  ["the folder above that", "state/notes", "by hand"],
])("a hand edit to %s, between a crash and recovery, is kept", (name, path, text) => {
  const random = seeded(SEED);
  const committed = Object.entries(serialState(AFTER));
  const [covered, apart] = [true, false].map((wanted) =>
    committed.filter(([other]) => `${other}/`.startsWith(`${path}/`) === wanted),
  );
  let cases = 0;
  crashesOfOneRun((left) => {
    const root = openRoot(left);
    const pending = pendingRecord(root);
    if (!pending) return;
    const unplaced = covered.filter(([file, content]) => String(root.read(file)) !== content);
    const setAside = unplaced.map(([file, content]) => [`conflicts/4/${file}`, content]);
    editByHand(root, path, text);
    atEveryCrash(
      left,
      (disk) => settle(openRoot(disk)),
      (leftAgain) => {
        const last = openRoot(random.pick([leftAgain, ...powerCuts(leftAgain, random)]));
        if (settle(last) < pending.number) return;
        const state = Object.fromEntries([...apart, [path, text]]);
        expect(filesUnder(last, "state")).toEqual(state);
        expect(filesUnder(last, "conflicts")).toMatchObject(Object.fromEntries(setAside));
        cases += 1;
      },
    );
  });
  report(`hand edits to ${name}`, cases);
  expect(cases).toBeGreaterThan(50);
});

test("a deleted file that is put back by hand is not deleted again", () => {
  let cases = 0;
  crashesOfOneRun((left) => {
    const root = openRoot(left);
    if (root.has("state/flags/up")) return;
    editByHand(root, "state/flags/up", "up");
    settle(root);
    expect(root.has("state/flags/up")).toBe(true);
    cases += 1;
  });
  expect(cases).toBeGreaterThan(10);
});

test("a message appears only after its state, and never again once it is delivered", () => {
  const random = seeded(SEED);
  let cases = 0;
  crashesOfOneRun((left) => {
    const root = openRoot(left);
    const queued = listTray(root, "outbox").find(({ letter }) => letter.text === "a");
    if (!queued) return;
    expect(filesUnder(root, "state")).toEqual(serialState(AFTER));
    removeLetter(root, "outbox", queued.name);
    for (const last of [...powerCuts(left, random), left].map((disk) => openRoot(disk))) {
      settle(last);
      expect(filesUnder(last, "state")).toEqual(serialState(AFTER));
      expect(listTray(last, "outbox").map(({ letter }) => letter.text)).toEqual(BEFORE);
      cases += 1;
    }
  });
  expect(cases).toBeGreaterThan(10);
});

test.each([
  [["state/count/below"], "lies behind state/count"],
  [["state/notes"], "is a folder"],
  [["state/new", "state/new/below"], "needs state/new to be a folder"],
  [[`state/${"n".repeat(256)}`], "over 255 bytes"],
])("a commit to a target that cannot be written changes nothing (%#)", (paths, words) => {
  const root = openRoot(diskAfter("x"));
  const before = filesUnder(root, "");
  const changes = ["state/fine", ...paths].map((path) => ({
    kind: "write" as const,
    path,
    content: "text",
  }));
  const attempt = () => commit(root, () => ({ cause: "test", changes }));
  expect(attempt).toThrow(BadTarget);
  expect(attempt).toThrow(words);
  expect(filesUnder(root, "")).toEqual(before);
});

test.each(["", "1", "999", "\0\0\0", "-1", "1.5"])("the ledger's hint may be %j", (hint) => {
  const disk = diskAfter(...AFTER);
  openRoot(disk).create("ledger/hint", [hint]);
  expect(newestNumber(openRoot(disk))).toBe(4);
});

test("a record that has gone missing is never written again", () => {
  const root = openRoot(diskAfter(...AFTER));
  root.create("ledger/hint", ["1"]);
  root.remove(recordPath(3));
  expect(() => runJob(root, "b")).toThrow("000000003.json is missing");
});

test("a month's first spend survives a power cut, and a torn line hides no other", () => {
  const disk = diskAfter("x");
  const log = new SpendLog(openRoot(disk), "2027-03");
  log.append({ id: "one", date: "2027-03-01", tokens: 5, cost: 1 });
  disk.append("/root/spend/2027-03.jsonl").write(Buffer.from('\n{"id":"torn","tok'));
  log.append({ id: "two", date: "2027-03-01", tokens: 6, cost: 2 });
  log.close(0);
  const { days } = new SpendLog(openRoot(disk.afterPowerCut(NO_LUCK)), "2027-03").read();
  expect(days).toEqual({ "2027-03-01": { tokens: 11, cost: 3 } });
});
