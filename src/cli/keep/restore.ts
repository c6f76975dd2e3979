import { nameOf } from "../../backup/restic.ts";
import { restore } from "../../backup/restore.ts";
import { coverage, withSnapshot } from "../../backup/snapshot.ts";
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
  const snapshot = await restic.find(input.id);
  const source = { root, restic, snapshot, damaged: input.damaged };
  const name = nameOf(snapshot);
  output.live(() => `restoring and verifying ${name}`);
  if (input.check) {
    const { ledger, files } = await withSnapshot(source, (_, contents) => contents);
    const size = `${plural(ledger, "commit")}, ${plural(files, "file")}`;
    return {
      json: { id: snapshot.id, ok: true },
      text: `The ${name} restores and verifies: ${size}.`,
    };
  }

  const present = input.backup === undefined ? undefined : await restic.find(input.backup);
  const checkCovered = present && (await coverage({ root, restic, snapshot: present }));
  const jobs = jobNames(session);
  const { previous, held } = await restore({
    ...source,
    jobs,
    settings: session.deployed.jobs.list(),
    confirm: input.confirm,
    checkCovered,
  });
  const heldText = `Holding ${plural(held, "message")} that may have gone out already: cronrig outbox`;
  return {
    json: { id: snapshot.id, root: root.dir, previous, paused: jobs, held },
    text: lines([
      `Restored ${name} to ${root.dir}.`,
      ...(previous ? [asideText(previous)] : []),
      ...(held > 0 ? [heldText] : []),
      "Every job is paused. Once no other box runs this rig:",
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
