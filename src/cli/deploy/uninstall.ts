import { existsSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { uninstall } from "../../host/install.ts";
import { readRelease } from "../../host/release.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { siteOf } from "./site.ts";

export default async function (checkout: Session): Promise<Result> {
  const session = checkout.release ? checkout.at(checkout.release) : checkout;
  const { rig, root, secrets, home } = session;
  const owner = readRelease(home, rig.name)?.checkout;
  if (owner !== undefined && owner !== checkout.rigDir && existsSync(owner)) {
    throw new UsageError(`"${rig.name}" is installed from ${owner}. Uninstall it there`);
  }
  const removed = await uninstall(siteOf(session), rig.name);
  return {
    json: { removed, root: root.dir },
    text:
      removed.length === 0
        ? `${rig.name} is not installed.`
        : `Removed ${plural(removed.length, "unit")}. The data stays in ${root.dir}, and the secrets in ${secrets.dir}.`,
  };
}
