// The least that any tool could do: a request, a sync and a rename for each step.
import { ask, save, steps } from "./model.js";

async function main() {
  for (let step = 0; step < steps; step++) save(await ask());
}

main();
