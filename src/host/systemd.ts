import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { replaceFile } from "../store/replace-file.ts";
import { UNIT_FOLDER } from "../units/places.ts";
import { readRendered } from "../units/rendered.ts";
import { ownerOf } from "../units/unit.ts";
import type { Machine } from "./machine.ts";

/** Each unit's text, by its name. */
export type Units = Map<string, string>;

export interface UnitState {
  /** `active`, `activating`, `inactive`, `failed`… */
  active: string;
  /** How its last run ended: `success`, `exit-code`, `timeout`… */
  result: string;
  enabled: boolean;
  /** How long ago it last stopped. */
  stoppedForMs: number;
}

export function unitsOf(rigDir: string): Units {
  const files = [...readRendered(rigDir).files].filter(([path]) => path.startsWith("units/"));
  return new Map(files.map(([path, text]) => [basename(path), text]));
}

/** One rig's units in the user's systemd. It touches no others. */
export class Systemd {
  private readonly folder: string;

  constructor(
    private readonly machine: Machine,
    private readonly rig: string,
  ) {
    this.folder = join(machine.home, UNIT_FOLDER);
  }

  installed(): Units {
    const names = unlessAbsent(() => readdirSync(this.folder)) ?? [];
    const units = names
      .filter((name) => name.startsWith(`cronrig-${this.rig}-`) && /\.(service|timer)$/.test(name))
      .map((name): [string, string] => [name, this.read(name) ?? ""]);
    return new Map(units.filter(([, text]) => ownerOf(text) === this.rig));
  }

  /** Throws if installing these would overwrite someone else's unit. */
  checkNames(units: Units): void {
    for (const name of units.keys()) {
      const text = this.read(name);
      if (text === undefined || ownerOf(text) === this.rig) continue;
      throw new Fault(
        `${join(this.folder, name)} exists and is not this rig's. Remove it (if it is masked: ` +
          `systemctl --user unmask ${name}), or rename the job`,
      );
    }
  }

  /** Makes the installed units exactly these. Run again, it finishes whatever was cut short. */
  async install(units: Units): Promise<{ changed: string[]; pruned: string[] }> {
    const installed = this.installed();
    const pruned = [...installed.keys()].filter((name) => !units.has(name));
    const changed = [...units.keys()].filter((name) => installed.get(name) !== units.get(name));

    await this.control(["disable", "--now"], timersAmong(pruned));
    // A stamp that outlived its timer would make a later one of that name fire at once.
    await this.control(["clean", "--what=state"], timersAmong(pruned), { mayFail: true });
    await this.control(["reset-failed"], pruned, { mayFail: true });
    for (const name of pruned) rmSync(join(this.folder, name), { force: true });
    for (const name of changed) replaceFile(join(this.folder, name), units.get(name) ?? "");
    await this.machine.run(["systemctl", "--user", "daemon-reload"], ADVICE);
    await this.control(["enable", "--now"], timersAmong([...units.keys()]));
    return { changed, pruned };
  }

  async start(names: string[]): Promise<void> {
    await this.control(["start", "--no-block"], names);
  }

  async stop(names: string[]): Promise<void> {
    await this.control(["stop"], names, { mayFail: true });
  }

  async states(names: string[]): Promise<Map<string, UnitState>> {
    const properties = "Id,ActiveState,Result,UnitFileState,InactiveEnterTimestampMonotonic";
    const output = await this.control(["show", `--property=${properties}`], names);
    const uptimeMs = Number(process.hrtime.bigint() / 1_000_000n);
    return new Map(
      output.split("\n\n").map((block) => {
        const field = (key: string): string =>
          new RegExp(`^${key}=(.*)$`, "m").exec(block)?.[1] ?? "";
        const state: UnitState = {
          active: field("ActiveState"),
          result: field("Result"),
          enabled: field("UnitFileState") === "enabled",
          stoppedForMs: uptimeMs - Number(field("InactiveEnterTimestampMonotonic")) / 1000,
        };
        return [field("Id"), state];
      }),
    );
  }

  private read(name: string): string | undefined {
    return unlessAbsent(() => readFileSync(join(this.folder, name), "utf8"));
  }

  private async control(
    words: string[],
    names: string[],
    { mayFail = false } = {},
  ): Promise<string> {
    if (names.length === 0) return "";
    const command = ["systemctl", "--user", ...words, ...names];
    return mayFail ? (await this.machine.try(command)).output : this.machine.run(command, ADVICE);
  }
}

const ADVICE = "Run: cronrig doctor";

export function timersAmong(names: string[]): string[] {
  return names.filter((name) => name.endsWith(".timer"));
}
