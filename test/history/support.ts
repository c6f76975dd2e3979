import { localDisk } from "../../src/store/disk.ts";
import { Root } from "../../src/store/root.ts";
import { commit } from "../../src/store/commit.ts";
import type { Change } from "../../src/store/stage.ts";
import type { Disk } from "../../src/core/disk.ts";
import { systemClock } from "../../src/core/clock.ts";
import { ask, job } from "../engine/support.ts";
import { type Files, makeRig, rigYaml } from "../support/rig.ts";

export const day = (date: number) => ({
  now: `2027-03-${String(date).padStart(2, "0")}T07:00:30Z`,
});

/** Each run of `a` replaces note.json and adds to log.md. */
export async function rigWithRuns(count: number, settings: object = {}, files: Files = {}) {
  const steps = [
    ask("first", { text: "Speak on {{date}}" }),
    { write: { path: "note.json", text: '{"day": "{{date}}"}\n' } },
    { append: { path: "log.md", text: "{{date}}\n" } },
  ];
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, settings),
    "jobs/a.yaml": job(steps),
    ...files,
  });
  for (let date = 1; date <= count; date++) await rig.cli("fire a", day(date));
  return rig;
}

export function rootAt(dir: string, date: number, disk: Disk = localDisk({ durable: false })) {
  const clock = systemClock(Date.parse(day(date).now));
  return new Root({ disk, clock, dir, rig: "test", gitCommit: null }).claim();
}

export function put(root: Root, kind: "write" | "append", path: string, content: string) {
  const changes: Change[] = [{ kind, path: `state/${path}`, content }];
  commit(root, () => ({ cause: "test", changes }));
}
