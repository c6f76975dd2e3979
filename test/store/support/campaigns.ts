// Each campaign throws at the first broken promise, and otherwise says how many cases it checked.
import assert from "node:assert/strict";
import type { Disk } from "../../../src/core/disk.ts";
import { asFault } from "../../../src/core/errors.ts";
import { settle } from "../../../src/store/finish.ts";
import {
  atEveryCrash,
  type Call,
  type Hook,
  hooked,
  NO_LUCK,
  PLAIN,
  powerCuts,
  randomLuck,
  SCALE,
  SEED,
  seeded,
  within,
} from "./faults.ts";
import { SimulatedDisk, systemError } from "./simulated-disk.ts";
import {
  diskAfter,
  openRoot,
  type Promises,
  recoverAndCheck,
  resumeAndCheck,
  runJob,
} from "./world.ts";
import { coroutine } from "./writers.ts";

/** A mistake to build in, to show that a campaign notices it. */
export interface Flaw {
  hook?: Hook;
  /** Runs do not check that what they read still holds. */
  unchecked?: boolean;
}

const JOBS = ["a", "b"];

/** From an empty disk: makes the root, plants the seeds and runs two jobs. */
function work(disk: Disk, promises: Promises, { hook = PLAIN }: Flaw) {
  for (const job of JOBS) runJob(openRoot(hooked(disk, hook)), job, promises);
}

/** Shows `visit` each disk that a crash can leave, with what had been promised by then. */
function crashes(flaw: Flaw, visit: (left: SimulatedDisk, promises: Promises) => number) {
  const promises: Promises = new Set();
  let cases = 0;
  atEveryCrash(
    new SimulatedDisk(),
    (disk) => work(disk, promises, flaw),
    (left) => (cases += visit(left, promises)),
  );
  return cases;
}

export function kills(flaw: Flaw = {}) {
  return crashes(flaw, (left, promises) => {
    recoverAndCheck(left.copy(), promises);
    resumeAndCheck(left, JOBS);
    return 1;
  });
}

export function powerLosses(flaw: Flaw = {}) {
  const random = seeded(SEED);
  return crashes(flaw, (left, promises) => {
    const disks = powerCuts(left, random);
    for (const disk of disks) recoverAndCheck(disk.copy(), promises);
    resumeAndCheck(random.pick(disks), JOBS);
    return disks.length;
  });
}

/** The first crash and the second are each a kill or a power cut. */
export function crashesInRecovery() {
  const random = seeded(SEED);
  const aftermaths = (disk: SimulatedDisk) => [disk.afterPowerCut(randomLuck(random)), disk];
  return crashes({}, (left, promises) => {
    let cases = 0;
    for (const disk of aftermaths(left)) {
      const jobs = recoverAndCheck(disk.copy(), promises);
      atEveryCrash(
        disk,
        (recovering) => settle(openRoot(recovering)),
        (leftAgain) => {
          for (const last of aftermaths(leftAgain)) {
            const found = recoverAndCheck(last, promises);
            assert.deepEqual(found, jobs.slice(0, found.length));
            cases += 1;
          }
        },
      );
    }
    return cases;
  });
}

/** A killed process leaves things unsynced, which the next must not take for durable. */
export function killsThenPowerLosses() {
  const random = seeded(SEED);
  return crashes({}, (left, promisedBefore) => {
    const promises = new Set(promisedBefore);
    let cases = 0;
    atEveryCrash(
      left,
      (disk) => runJob(openRoot(disk), "a", promises),
      (leftAgain) => {
        if (random.below(20) >= SCALE) return;
        recoverAndCheck(leftAgain.afterPowerCut(randomLuck(random)), promises);
        cases += 1;
      },
    );
    recoverAndCheck(left.afterPowerCut(NO_LUCK), promises);
    return cases + 1;
  });
}

export interface Trouble {
  strikes(call: Call): boolean;
  /** What happens at the chosen operation, and at each later one that it strikes. */
  first: Hook;
  later: Hook;
}

const needsRoom = ({ method }: Call) =>
  ["create", "write", "sync", "makeFolder", "link", "rename"].includes(method);
const isWrite = ({ method }: Call) => method === "write";
const halfWrite: Hook = (call) =>
  call.proceed(call.bytes?.subarray(0, Math.ceil(call.bytes.length / 2)));
const failing = (code: string) => (call: Call) => {
  throw systemError(code, call.path);
};

export const TROUBLES = {
  "a full disk": { strikes: needsRoom, first: failing("ENOSPC"), later: failing("ENOSPC") },
  "a short write": { strikes: isWrite, first: halfWrite, later: PLAIN },
  "a short write that fills the disk": {
    strikes: isWrite,
    first: halfWrite,
    later: failing("ENOSPC"),
  },
  "an I/O error": { strikes: () => true, first: failing("EIO"), later: PLAIN },
  "an I/O error from a call that took effect": {
    strikes: needsRoom,
    first: (call) => [call.proceed(), failing("EIO")(call)],
    later: PLAIN,
  },
} satisfies Record<string, Trouble>;

/** Starts the trouble at each operation in turn. */
export function troubles(trouble: Trouble, flaw: Flaw = {}) {
  for (let chosen = 0; ; chosen++) {
    const disk = new SimulatedDisk();
    const promises: Promises = new Set();
    let count = 0;
    const troubled = hooked(disk, (call) => {
      if (!trouble.strikes(call) || count++ < chosen) return call.proceed();
      return count === chosen + 1 ? trouble.first(call) : trouble.later(call);
    });
    within(`trouble from operation ${chosen}`, () => {
      try {
        work(troubled, promises, flaw);
      } catch (error) {
        assert.match(asFault(error)?.message ?? String(error), /\/.*the disk is full|EIO: \//);
      }
      recoverAndCheck(disk.afterPowerCut(NO_LUCK), promises);
      resumeAndCheck(disk, JOBS);
    });
    if (count <= chosen) return chosen;
  }
}

function writer(disk: Disk, name: string, job: string, promises: Promises, flaw: Flaw) {
  return coroutine(hooked(disk, flaw.hook ?? PLAIN), (own) =>
    runJob(openRoot(own, name), job, promises, !flaw.unchecked),
  );
}

/** One writer sleeps before each of its operations in turn, while two others commit. */
export function freezes(flaw: Flaw = {}) {
  const start = diskAfter();
  for (let operations = 0; ; operations++) {
    const disk = start.copy();
    const promises: Promises = new Set();
    const [sleeper, ...others] = ["a", "b", "c"].map((job) =>
      writer(disk, job, job, promises, flaw),
    );
    sleeper.advance(operations);
    if (sleeper.done) return operations;
    within(`frozen after ${operations} operations`, () => {
      for (const next of [...others, sleeper]) next.advance(Infinity);
      assert.equal(recoverAndCheck(disk, promises).length, 3);
    });
  }
}

/** Three writers take random turns. Two may have the same run, and a kill or power cut may come. */
export function schedules(count: number, flaw: Flaw = {}) {
  const starts = [diskAfter(), diskAfter("x"), diskAfter("x", "y")];
  for (let seed = SEED; seed < SEED + count; seed++) {
    const random = seeded(seed);
    const disk = random.pick(starts).copy();
    const promises: Promises = new Set();
    const jobs = ["a", "b", random.pick(["a", "c"])];
    let live = jobs.map((job, index) => writer(disk, `writer${index}`, job, promises, flaw));
    within(`FAULT_SEED=${seed}`, () => {
      while (live.length > 0) {
        const next = random.pick(live);
        next.advance(1 + random.below(random.pick([3, 30, 200])));
        const killed = random.below(80) === 0;
        if (next.done || killed) live = live.filter((other) => other !== next);
        if (random.below(20) > 0) continue;
        recoverAndCheck(disk.afterPowerCut(randomLuck(random)), promises);
      }
      recoverAndCheck(disk.afterPowerCut(NO_LUCK), promises);
      resumeAndCheck(disk, jobs);
    });
  }
  return count;
}
