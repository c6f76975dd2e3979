import { existsSync } from "node:fs";
import { join } from "node:path";
import { Fault, UsageError } from "../../core/errors.ts";
import { PACKAGE_DIR } from "../../core/package.ts";
import { EXECUTABLE } from "../../host/engine.ts";
import { Checkout } from "../../host/git.ts";
import { rollBack } from "../../host/install.ts";
import type { Release } from "../../host/release.ts";
import { HANDED_OVER, type Result } from "../command.ts";
import type { Session } from "../session.ts";
import { alone, deployedResult, machineOf, siteOf } from "./site.ts";

export default async function (session: Session, input: { rollback?: boolean }): Promise<Result> {
  const { release, rigDir, signal, output } = session;
  if (!release) throw new UsageError("this checkout is not installed. Run: cronrig install");
  if (input.rollback) {
    const deployed = session.at(release);
    return alone(deployed, async () =>
      deployedResult(await rollBack(siteOf(deployed), release.rig)),
    );
  }

  const machine = machineOf(session);
  const checkout = new Checkout(machine, rigDir);
  await checkout.cleanCommit();
  if (!(await checkout.fastForward()))
    output.log("The branch has no upstream: deploying it as it is.");
  const rebuild = await rebuildCommand(checkout, release);
  if (rebuild && (await machine.handOver(rebuild, { cwd: rigDir, signal, quiet: true })) !== 0) {
    throw new Fault(`\`${rebuild.join(" ")}\` failed. The running release is unchanged`);
  }

  // The engine may be new by now, and it is the new one that must judge and deploy the rig.
  const flags = ["--rig", rigDir, "--root", session.options.root ?? release.root];
  const words = ["install", ...flags, ...(output.json ? ["--json"] : [])];
  const command = [process.execPath, join(PACKAGE_DIR, EXECUTABLE), ...words];
  return { ...HANDED_OVER, exit: await machine.handOver(command, { signal }) };
}

/** An engine that comes with the checkout, as its source or as a dependency, moves with it. */
async function rebuildCommand(checkout: Checkout, release: Release): Promise<string[] | undefined> {
  const { dir } = checkout;
  if (PACKAGE_DIR !== dir && !PACKAGE_DIR.startsWith(`${dir}/`)) return undefined;
  const lock = "package-lock.json";
  if (existsSync(join(dir, lock)) && (await checkout.differsSince(release.commit, lock))) {
    return ["npm", "ci"];
  }
  return PACKAGE_DIR === dir ? ["npm", "run", "--silent", "build"] : undefined;
}
