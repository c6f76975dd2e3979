import { ensureImage } from "../../host/image.ts";
import { gitCommitOf } from "../../rig/git-commit.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { baseOf, siteOf } from "./site.ts";

export default async function (
  session: Session,
  input: { base?: string; pull?: boolean },
): Promise<Result> {
  const { rig } = session;
  if (rig.runtime === "host") {
    return { json: { image: null, built: false }, text: "With runtime: host there is no image." };
  }
  const { machine, say } = siteOf(session);
  const base = baseOf(session, input.base);
  const order = { rig: rig.name, base, commit: gitCommitOf(rig.dir), refresh: input.pull };
  const { image, built } = await ensureImage(machine, order, say);
  return { json: { image, built }, text: built ? `Built ${image}.` : `${image} is up to date.` };
}
