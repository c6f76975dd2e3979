import standaloneCode from "ajv/dist/standalone/index.js";
import type { Plugin } from "esbuild";
import { FORMATS } from "../../src/check/formats.ts";
import { formatCompiler } from "../../src/rig/validators.ts";

/** Swaps src/rig/validators.ts for the same validators, compiled now and not at each start. */
export const precompiledValidators: Plugin = {
  name: "precompiled-validators",
  setup(plugin) {
    plugin.onLoad({ filter: /\/src\/rig\/validators\.ts$/ }, () => ({ contents: generate() }));
  },
};

function generate(): string {
  const keys: Record<string, string> = {};
  const entries = new Map<string, string>();
  for (const [index, format] of FORMATS.entries()) {
    if (entries.has(format.title)) throw new Error(`Two formats have the title "${format.title}"`);
    const name = `validateFormat${index}`;
    formatCompiler.addSchema(format, name);
    keys[name] = name;
    entries.set(format.title, `[${JSON.stringify(format.title)}, ${name}]`);
  }
  return `
    ${standaloneCode(formatCompiler, keys)}
    const byTitle = new Map([${[...entries.values()].join(", ")}]);
    export function validatorFor({ title }) {
      if (!byTitle.has(title)) throw new Error(title + " is not in FORMATS (src/check/formats.ts)");
      return byTitle.get(title);
    }`;
}
