import { checkExtra } from "../models/settings.ts";
import { cleanPath } from "../policy/path.ts";
import { readDocument } from "../rig/document.ts";
import { keysOf, Place, Problems } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { listSeeds, type Seed } from "../rig/seeds.ts";
import { BrokenState, StateRules } from "../rig/state-rules.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Job } from "./job.ts";

/** Checks all of a rig's sources, those that no job uses yet included. */
export function checkRig(catalogue: Catalogue, problems: Problems): Job[] {
  const { rig } = catalogue;
  for (const [name, settings] of Object.entries(rig.models)) {
    rig.place.at("models", name, "extra").attempt(() => checkExtra(settings));
  }
  for (const { name, place } of rig.stateSchemas) rig.library.schema(name, place);
  for (const name of rig.library.names("schemas")) {
    const file = rig.library.find("schemas", name) ?? "schemas";
    rig.library.schema(name, Place.inText(problems, file));
  }
  for (const seed of listSeeds(rig.dir)) checkSeed(rig, seed, problems);
  return catalogue.all(problems);
}

function checkSeed(rig: Rig, seed: Seed, problems: Problems): void {
  const file = `seeds/${seed.path}`;
  const place = Place.inText(problems, file);
  place.attempt(() => {
    const rules = new StateRules(rig, cleanPath(seed.path), problems);
    try {
      if (rules.notation !== "text") rules.parse(seed.read(), "the seed", "Mend it");
    } catch (error) {
      if (!(error instanceof BrokenState)) throw error;
      const { message, where } = error;
      place.complain(message, "line" in where ? where.line : lineOf(where.pointer, rig, file));
    }
  });
}

/** JSON is also YAML, whose parser knows where each value is. */
function lineOf(pointer: string, rig: Rig, file: string): number | undefined {
  return readDocument(rig.dir, file, new Problems())?.place.locate(keysOf(pointer)).line;
}
