import { join } from "node:path";
import { execa } from "execa";
import { Fault, UsageError } from "../core/errors.ts";
import { PACKAGE_DIR } from "../core/package.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip, oneLine } from "../core/text.ts";
import type { BackupSettings } from "../rig/backup.ts";

export interface Snapshot {
  id: string;
  time: string;
  /** It closed a round, and retention passes it over. */
  kept: boolean;
  /** Tagging gives a snapshot a new id. This is the one that it had first. */
  original: string | undefined;
  /** The same for all snapshots of one ledger. */
  round: string | undefined;
}

export function nameOf({ id }: Snapshot): string {
  return `snapshot ${id.slice(0, 8)}`;
}

/** Fixed, since retention works host by host and a machine's name can change. */
const HOST = "cronrig";
const KEEP_TAG = "cronrig-keep";
const ROUND_TAG = "cronrig-round-";
/** Whatever the policy, an id that was just printed stays good for so long. */
const GRACE = "2d";

const INHERITED =
  /^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|SSH_AUTH_SOCK|(HTTPS?|NO)_PROXY|SSL_CERT_\w+)$/i;

/** Version 0.14 exits with 1 for all of these, so they go by restic's words. */
const ADVICE: [RegExp, string][] = [
  [/wrong password/, "Check the secret that backup.password names"],
  [
    /unable to open config file|repository does not exist/,
    "Check backup.repository. If it is new: cronrig backup --init",
  ],
  [/already (exists|initialized)/, "It is ready for use"],
  [/already locked/, "Another restic has it. Try again when that has ended"],
];

/** One rig's snapshots in a restic repository. No exit code is taken for proof. */
export class Restic {
  private readonly env: NodeJS.ProcessEnv;
  private readonly ours: string[];

  constructor(
    rig: string,
    private readonly settings: BackupSettings,
    private readonly outside: { secrets: Secrets; env: NodeJS.ProcessEnv; signal: AbortSignal },
  ) {
    const { secrets, env } = outside;
    this.ours = ["--host", HOST, "--tag", `cronrig-rig-${rig}`];
    this.env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
      ...Object.fromEntries(settings.secrets.map((name) => [name, secrets.get(name)])),
      RESTIC_REPOSITORY: settings.repository,
      RESTIC_PASSWORD: secrets.get(settings.password),
    };
  }

  async init(): Promise<void> {
    await this.run(["init"]);
  }

  /** Oldest first. */
  async snapshots(): Promise<Snapshot[]> {
    const output = await this.run(["snapshots", "--json", "--no-lock", ...this.ours]);
    const listed = JSON.parse(output) as (Snapshot & { tags?: string[] })[] | null;
    return (listed ?? [])
      .map(({ id, time, original, tags = [] }) => ({
        id,
        time,
        original,
        kept: tags.includes(KEEP_TAG),
        round: tags.find((tag) => tag.startsWith(ROUND_TAG))?.slice(ROUND_TAG.length),
      }))
      .sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  }

  /** By its id, the start of that, or `latest`. */
  async find(name: string): Promise<Snapshot> {
    const all = await this.snapshots();
    const named = (id?: string): boolean =>
      name.length >= 6 && id?.startsWith(name.toLowerCase()) === true;
    const found =
      name === "latest"
        ? all.slice(-1)
        : all.filter(({ id, original }) => named(id) || named(original));
    if (found.length === 1 && found[0]) return found[0];
    const problem =
      found.length === 0 ? "has no snapshot" : "has several snapshots that start with";
    throw new UsageError(`this rig ${problem} "${name}". List them with: cronrig backup --list`);
  }

  /** Backs up a folder that holds exactly so many files. */
  async backup(dir: string, files: number, round: string): Promise<Snapshot> {
    // This clears only what a dead process left.
    await this.run(["unlock"]);
    const labels = [...this.ours, "--tag", ROUND_TAG + round];
    const output = await this.run(["backup", "--json", "--quiet", ...labels, "."], dir);
    const line = output.split("\n").findLast((each) => each.includes('"summary"')) ?? "{}";
    const summary = JSON.parse(line) as { snapshot_id?: string; total_files_processed?: number };
    const { snapshot_id: id, total_files_processed: taken = 0 } = summary;
    const made = id && (await this.snapshots()).find((snapshot) => snapshot.id.startsWith(id));
    if (made && taken === files) return made;
    const problem = made ? `took ${taken} of ${files} files` : "made no snapshot";
    throw new Fault(`restic reported success, but ${problem}. Run the backup again`);
  }

  async restore({ id }: Snapshot, dir: string): Promise<void> {
    await this.run(["restore", id, "--no-lock", "--verify", "--target", dir]);
  }

  async applyRetention(): Promise<void> {
    const periods = Object.entries(this.settings.keep).map(
      ([period, count]) => `--keep-${period}=${count}`,
    );
    const policy = [...periods, `--keep-within=${GRACE}`, `--keep-tag=${KEEP_TAG}`];
    await this.run(["forget", "--prune", "--quiet", "--group-by=host", ...this.ours, ...policy]);
  }

  async keep(snapshot: Snapshot): Promise<Snapshot> {
    if (snapshot.kept) return snapshot;
    await this.run(["unlock"]);
    await this.run(["tag", "--add", KEEP_TAG, snapshot.id]);
    const tagged = await this.find(snapshot.original ?? snapshot.id);
    if (tagged.kept) return tagged;
    throw new Fault(`restic reported success, but did not tag ${snapshot.id}. Nothing was changed`);
  }

  private async run(words: string[], cwd?: string): Promise<string> {
    const { secrets, signal } = this.outside;
    const { failed, stdout, stderr, shortMessage } = await execa(
      "/bin/sh",
      [join(PACKAGE_DIR, "dist/restic.sh"), ...words],
      {
        cwd,
        env: this.env,
        extendEnv: false,
        stdin: "ignore",
        reject: false,
        cancelSignal: signal,
        killSignal: "SIGINT",
      },
    );
    signal.throwIfAborted();
    if (!failed) return stdout;
    const said = /"exit_error".*"message":(".*")/.exec(stderr)?.[1];
    const cause = clip(
      oneLine(
        secrets.maskError(said ? (JSON.parse(said) as string) : stderr || (shortMessage ?? "")),
      ),
      400,
    );
    const advice = ADVICE.find(([pattern]) => pattern.test(cause))?.[1];
    throw new Fault(
      `restic ${words[0]} failed: ${cause.replace(/\.$/, "")}${advice ? `. ${advice}` : ""}`,
    );
  }
}
