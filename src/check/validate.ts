import { checkExtra } from "../models/settings.ts";
import { cleanPath } from "../policy/path.ts";
import { Place, type Problems } from "../rig/problems.ts";
import { listSeeds } from "../rig/seeds.ts";
import { StateRules } from "../rig/state-rules.ts";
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
  for (const seed of listSeeds(rig.dir)) {
    Place.inText(problems, `seeds/${seed.path}`).attempt(() => {
      const rules = new StateRules(rig, cleanPath(seed.path), problems);
      if (rules.notation !== "text") rules.parse(seed.read(), "the seed", "Mend it");
    });
  }
  return catalogue.all(problems);
}
