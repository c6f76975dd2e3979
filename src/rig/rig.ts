import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ChannelSettings } from "../core/channel.ts";
import { UsageError } from "../core/errors.ts";
import { isObject, type Json, own } from "../core/json.ts";
import type { ModelSettings } from "../core/model.ts";
import { mapValues } from "../core/shape.ts";
import { suggest } from "../core/text.ts";
import { type Glob, parseGlob } from "../policy/glob.ts";
import { findZone, zoneNames } from "../schedule/zone.ts";
import { type BackupSettings, checkBackup } from "./backup.ts";
import { checkChannels } from "./channels.ts";
import { type Parsed, readDocument } from "./document.ts";
import { conform, without } from "./format.ts";
import { checkGlobs } from "./globs.ts";
import { Library } from "./library.ts";
import { type KeyPath, Place, type Problems } from "./problems.ts";
import { checkRepos, type Repo } from "./repos.ts";
import { RIG_FORMAT, type RigFile } from "./rig-format.ts";
import { type SandboxSettings, sandboxSettings } from "./sandbox.ts";

export interface Budget {
  cost_per_day?: number;
  cost_per_month?: number;
  tokens_per_day: number;
}

export interface Rig {
  dir: string;
  profile: string | undefined;
  /** rig.yaml under its profile, as written. */
  file: Partial<RigFile>;
  place: Place;
  name: string;
  timezone: string;
  runtime: "docker" | "host";
  models: Record<string, ModelSettings>;
  budget: Budget;
  deny: Glob[];
  stateSchemas: { glob: Glob; name: string; place: Place }[];
  mounts: Record<string, string>;
  channels: Record<string, ChannelSettings>;
  repos: Record<string, Repo>;
  sandbox: SandboxSettings;
  backup: BackupSettings | undefined;
  library: Library;
}

/** Where rig.yaml is wrong, the result holds stand-ins, so that its jobs can still be checked. */
export function loadRig(dir: string, profile: string | undefined, problems: Problems): Rig {
  if (!existsSync(join(dir, "rig.yaml"))) {
    const advice = existsSync(join(dir, "rig.yml"))
      ? "Rename rig.yml"
      : "Go to a rig, pass --rig DIR, or make one with: cronrig init";
    throw new UsageError(`there is no rig.yaml in ${dir}. ${advice}`);
  }
  const library = new Library(dir);
  const base = readDocument(dir, "rig.yaml", problems);
  const overlay = profile === undefined ? undefined : readProfile(library, profile, problems);
  const { value, place } = (base && overlay ? layOver(base, overlay) : base) ?? {
    value: null,
    place: Place.inText(problems, "rig.yaml"),
  };
  const file = without<RigFile>(value, base ? conform(RIG_FORMAT, value, place) : new Set());
  const defaults = RIG_FORMAT.properties;

  return {
    dir,
    profile,
    file,
    place,
    name: file.name ?? "",
    timezone: checkZone(file.timezone ?? "UTC", place.at("timezone")),
    runtime: file.runtime ?? defaults.runtime.default,
    models: file.models ? checkModels(file, place.at("models")) : standInModels(value),
    budget: { tokens_per_day: defaults.budget.properties.tokens_per_day.default, ...file.budget },
    deny: checkGlobs(file.deny, place.at("deny")),
    stateSchemas: Object.entries(file.schemas ?? {}).flatMap(([pattern, name]) => {
      const at = place.at("schemas", pattern);
      const glob = at.attempt(() => parseGlob(pattern));
      return glob ? [{ glob, name, place: at }] : [];
    }),
    mounts: file.mounts ?? {},
    channels: checkChannels(file, value, place),
    repos: checkRepos(file.repos ?? {}, file.channels ?? {}, place.at("repos")),
    sandbox: sandboxSettings(file.sandbox, file.runtime, place.at("sandbox")),
    backup: checkBackup(file.backup, place.at("backup")),
    library,
  };
}

export function checkZone(name: string, place: Place): string {
  const zone = findZone(name.trim());
  if (zone) return zone;
  const likely = zoneNames().find((other) => other.toLowerCase().endsWith(name.toLowerCase()));
  const hint = likely ? `Did you mean "${likely}"?` : suggest(name, zoneNames());
  const advice = hint.startsWith("Did") ? hint : "Use an IANA name, such as Europe/Berlin or UTC";
  place.complain(`"${name}" is not a time zone. ${advice}`);
  return "UTC";
}

function checkModels({ models = {}, budget }: Partial<RigFile>, place: Place): Rig["models"] {
  const costCapped = (budget?.cost_per_day ?? budget?.cost_per_month) !== undefined;
  for (const [name, { api, model, url, price }] of Object.entries(models)) {
    if (api !== "offline" && costCapped && !price) {
      place
        .at(name)
        .complain(
          `models.${name} has no price, so the cost budget could not hold it. ` +
            "Add one: { input: 0, output: 0 } if the model is free",
        );
    }
    if (api !== "offline" && model === undefined) {
      place.at(name).complain(`models.${name} lacks "model". Add the server's name for it`);
    }
    if (url !== undefined && !URL.canParse(url)) {
      place.at(name, "url").complain(`"${url}" is not an address. Check its host and port`);
    }
  }
  return models as Rig["models"];
}

function standInModels(value: Json): Rig["models"] {
  const written = isObject(value) && isObject(value.models) ? value.models : {};
  return mapValues({ default: null, ...written }, () => ({ api: "offline" }));
}

function readProfile(library: Library, name: string, problems: Problems): Parsed | undefined {
  const file = library.find("profiles", name);
  if (file) return readDocument(library.dir, file, problems);
  throw new UsageError(library.missing("profiles", name));
}

/** Maps merge, anything else is replaced, and null takes a key away. */
function layOver(base: Parsed, overlay: Parsed): Parsed {
  const merge = (under: Json | undefined, over: Json): Json => {
    if (!isObject(over)) return over;
    const below = isObject(under) ? under : {};
    const merged = { ...below, ...mapValues(over, (value, key) => merge(own(below, key), value)) };
    return Object.fromEntries(Object.entries(merged).filter(([key]) => own(over, key) !== null));
  };
  const sets = (value: Json | undefined, [key, ...rest]: KeyPath): boolean =>
    isObject(value) && key !== undefined ? sets(own(value, String(key)), rest) : value != null;
  return {
    value: merge(base.value, overlay.value ?? {}),
    place: new Place(base.place.problems, (path, textLine) =>
      (path.length > 0 && sets(overlay.value, path) ? overlay : base).place.locate(path, textLine),
    ),
  };
}
