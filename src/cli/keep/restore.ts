import { coverage } from "../../backup/reset.ts";
import { restore, withSnapshot } from "../../backup/restore.ts";
import { plural } from "../../core/text.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";
import { resticOf } from "./backup.ts";

interface Input {
  id: string;
  check?: boolean;
  damaged?: boolean;
  confirm?: string;
  backup?: string;
}

export default async function (session: Session, input: Input): Promise<Result> {
  const { root, output } = session;
  const restic = resticOf(session);
  const snapshot = { ...(await restic.find(input.id)), damaged: input.damaged };
  const name = `snapshot ${snapshot.id.slice(0, 8)}`;
  output.live(() => `restoring and verifying ${name}`);
  if (input.check) {
    const { ledger, files } = await withSnapshot(root, restic, snapshot, (_, contents) => contents);
    const size = `${plural(ledger, "commit")}, ${plural(files, "file")}`;
    return {
      json: { id: snapshot.id, ok: true },
      text: `The ${name} restores and verifies: ${size}.`,
    };
  }

  if (input.backup !== undefined) (await coverage(root, restic, await restic.find(input.backup)))();
  const jobs = jobNames(session);
  const previous = await restore({ root, restic, snapshot, jobs, confirm: input.confirm });
  return {
    json: { id: snapshot.id, root: root.dir, previous, paused: jobs },
    text: lines([
      `Restored ${name} to ${root.dir}.`,
      ...(previous ? [asideText(previous)] : []),
      "Every job is paused, and its messages are held. Once no other box runs this rig:",
      "  cronrig resume --all",
    ]),
  };
}

/** The checkout's and the release's, and by file name those too broken to be read. */
export function jobNames(session: Session): string[] {
  const names = [session, session.deployed].flatMap(({ jobs }) =>
    jobs.familyNames().flatMap((family) => {
      const members = jobs.members(family) ?? [];
      return members.length > 0 ? members.map(({ name }) => name) : [family];
    }),
  );
  return [...new Set(names)];
}

export function asideText(previous: string): string {
  return `What was there is now in ${previous}. Delete that when you are content.`;
}
