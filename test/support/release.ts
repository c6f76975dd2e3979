import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { linkPath } from "../../src/host/release.ts";
import { CRONRIG, type TestRig, writeFiles } from "./rig.ts";

/** Lays out a release of the rig as it now is, with no timers. */
export function install(rig: TestRig) {
  const dir = join(linkPath(rig.home, "test", "current"), "../release");
  const manifest = { rig: "test", commit: "c0ffee", profile: null, checkout: rig.dir };
  writeFiles(dir, {
    "release.json": JSON.stringify({ ...manifest, root: rig.root }),
    cronrig: `exec '${process.execPath}' '${CRONRIG}' --rig '${dir}/rig' --root '${rig.root}' "$@"`,
  });
  cpSync(rig.dir, join(dir, "rig"), { recursive: true });
  symlinkSync(dir, linkPath(rig.home, "test", "current"));
  return dir;
}
