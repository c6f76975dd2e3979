import { normalize } from "node:path";
import { backUp } from "../../backup/backup.ts";
import { nameOf, Restic } from "../../backup/restic.ts";
import { UsageError } from "../../core/errors.ts";
import type { BackupSettings } from "../../rig/backup.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";

export default async function (
  session: Session,
  input: { init?: boolean; list?: boolean; takeOver?: boolean },
): Promise<Result> {
  const { repository, password } = settingsOf(session);
  if (input.init) {
    await resticOf(session).init();
    const text = `Created ${repository}. Keep ${password} somewhere else too: no backup can be read without it.`;
    return { json: { repository }, text };
  }
  if (input.list) {
    const snapshots = await resticOf(session).snapshots();
    const rows = snapshots.map(({ id, time, kept }) => [
      id.slice(0, 8),
      `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`,
      styled("dim", kept ? "closed a round, and is kept for good" : ""),
    ]);
    return { json: snapshots, text: rows.length > 0 ? table(rows) : "No snapshots yet." };
  }
  session.output.live(() => "backing up");
  const snapshot = await backUp(session.root, () => resticOf(session), input.takeOver);
  return { json: { id: snapshot.id }, text: `Backed up as ${nameOf(snapshot)}.` };
}

export function resticOf(session: Session): Restic {
  const { rig, root, secrets, env, signal } = session;
  const settings = settingsOf(session);
  const place = `${normalize(settings.repository.replace(/^local:/, ""))}/`;
  if ([root.dir, root.realDir()].some((dir) => place.startsWith(`${dir}/`))) {
    throw new UsageError(
      `backup.repository is inside ${root.dir}, and would be lost with it. Keep it elsewhere`,
    );
  }
  return new Restic(rig.name, settings, { secrets, env, signal });
}

function settingsOf({ rig }: Session): BackupSettings {
  if (rig.backup) return rig.backup;
  throw new UsageError(
    "rig.yaml has no backup. Add one, as in backup: { repository: /srv/restic, password: RESTIC_PASSWORD }",
  );
}
