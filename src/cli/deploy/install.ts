import { UsageError } from "../../core/errors.ts";
import { install } from "../../host/install.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { alone, baseOf, deployable, deployedResult, siteOf } from "./site.ts";

export default function (checkout: Session, input: { base?: string }): Promise<Result> {
  const inspection = deployable(checkout);
  const { release } = checkout;
  if (release && release.rig !== inspection.rig.name) {
    throw new UsageError(
      `this checkout is installed as "${release.rig}". To rename a rig, run \`cronrig uninstall\` first`,
    );
  }
  const session = checkout.with({ profile: inspection.rig.profile });
  return alone(session, async () =>
    deployedResult(await install(siteOf(session), inspection, baseOf(session, input.base))),
  );
}
