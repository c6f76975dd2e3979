import { backUp } from "../../backup/backup.ts";
import { Restic } from "../../backup/restic.ts";
import { UsageError } from "../../core/errors.ts";
import type { BackupSettings } from "../../rig/backup.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";

export default async function (
  session: Session,
  input: { init?: boolean; list?: boolean },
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
  const { id } = await backUp(session.root, () => resticOf(session));
  return { json: { id }, text: `Backed up as snapshot ${id.slice(0, 8)}.` };
}

export function resticOf(session: Session): Restic {
  const { rig, secrets, env, signal } = session;
  return new Restic(rig.name, settingsOf(session), { secrets, env, signal });
}

function settingsOf({ rig }: Session): BackupSettings {
  if (rig.backup) return rig.backup;
  throw new UsageError(
    "rig.yaml has no backup. Add one, as in backup: { repository: /srv/restic, password: RESTIC_PASSWORD }",
  );
}
