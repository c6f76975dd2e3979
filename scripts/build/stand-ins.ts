import type { Plugin } from "esbuild";

/** Imports that cost time for nothing, each replaced only inside the library that makes it. */
const STAND_INS = [
  {
    // graceful-fs patches `fs` and `process` to queue calls when descriptors run out. The lock
    // copies what it is given, so the getters, which load more of Node, are left out.
    library: "proper-lockfile",
    imports: "graceful-fs",
    code: `Object.defineProperties({}, Object.fromEntries(
      Object.entries(Object.getOwnPropertyDescriptors(require("node:fs")))
        .filter(([, property]) => !property.get)))`,
  },
  {
    // Handlebars does without it unless asked for a source map.
    library: "handlebars",
    imports: "source-map",
    code: "{}",
  },
  {
    // It wants only the thread's id, for a temporary file's name.
    library: "write-file-atomic",
    imports: "worker_threads",
    code: "{ threadId: 0 }",
  },
  {
    // Needed only for subcommands that are separate programs.
    library: "commander",
    imports: "node:child_process",
    code: '{ spawn: (...args) => require("node:child_process").spawn(...args) }',
  },
  {
    // For every token, it looks in the environment for a debugging switch that prints to stdout.
    library: "yaml",
    imports: "process",
    code: "{ env: {}, emitWarning: (warning) => process.emitWarning(warning) }",
  },
];

export const standIns: Plugin = {
  name: "stand-ins",
  setup(plugin) {
    for (const { library, imports, code } of STAND_INS) {
      const filter = new RegExp(`^${imports}$`);
      const namespace = `stand-in-${library}`;
      plugin.onResolve({ filter }, ({ importer }) =>
        importer.includes(`/node_modules/${library}/`) ? { path: imports, namespace } : undefined,
      );
      plugin.onLoad({ filter, namespace }, () => ({ contents: `module.exports = ${code};` }));
    }
  },
};
