import { createHash } from "node:crypto";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { standIns } from "./stand-ins.ts";
import { precompiledValidators } from "./validators.ts";

/** Each of these is a bundle of its own, which is read only by a command that imports it. */
const HEAVY_LIBRARIES = [
  "execa",
  "http-proxy-agent",
  "https-proxy-agent",
  "dockerode",
  "tar-stream",
  "feedsmith",
  "htmlparser2",
  "@nats-io/transport-node",
  "@nats-io/jetstream",
  "@agentclientprotocol/sdk",
];

export interface Bundle {
  /** Its place in dist/, without ".cjs". */
  name: string;
  code: string;
  hash: string;
  /** The files it was made from, relative to the package. */
  inputs: string[];
}

const COMMON = {
  absWorkingDir: PACKAGE_DIR,
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "cjs",
  define: { "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
  logOverride: { "empty-import-meta": "error" },
  logLevel: "silent",
  legalComments: "none",
  metafile: true,
  write: false,
} as const satisfies BuildOptions;

const CACHED = {
  // Names are kept, and lines short, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  external: ["*.node"],
} satisfies BuildOptions;

export function bundleLauncher(): Promise<Bundle> {
  const banner = { js: "#!/usr/bin/env node" };
  return bundle("cronrig", { entryPoints: ["src/cli/launcher.ts"], banner });
}

/** The heavy libraries that are in use, and then the main bundle. */
export async function bundleProgram(): Promise<Bundle[]> {
  const used = new Set<string>();
  const main = await bundle("main", {
    ...CACHED,
    entryPoints: ["src/cli/main.ts"],
    plugins: [launcherModules(used), standIns, precompiledValidators],
  });
  const libraries = [...used].map((id) => bundle(vendorName(id), { ...CACHED, entryPoints: [id] }));
  return [...(await Promise.all(libraries)), main].map(withHashLine);
}

async function bundle(name: string, options: BuildOptions): Promise<Bundle> {
  const { outputFiles, metafile } = await build({ ...options, ...COMMON });
  const text = outputFiles.map((file) => file.text).join("");
  // The launcher reads bundles as Latin-1. esbuild escapes all but the insides of patterns.
  const code = text.replace(
    /[\u0080-\uffff]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 16);
  return { name, code, hash, inputs: Object.keys(metafile.inputs) };
}

/** The launcher keys its code cache by this line. */
function withHashLine(plain: Bundle): Bundle {
  return { ...plain, code: `// ${plain.hash}\n${plain.code}` };
}

function vendorName(id: string): string {
  return `vendor/${id.replaceAll("/", "+")}`;
}

/** Leaves out what the launcher's `require` supplies, and notes the heavy libraries in `used`. */
function launcherModules(used: Set<string>): Plugin {
  const heavy = new RegExp(`^(${HEAVY_LIBRARIES.join("|")})(/|$)`);
  return {
    name: "launcher-modules",
    setup(plugin) {
      plugin.onResolve({ filter: /\/import-file\.ts$/ }, () => ({
        path: "#import-file",
        external: true,
      }));
      plugin.onResolve({ filter: /^#vendor\// }, ({ path }) => ({ path, external: true }));
      plugin.onResolve({ filter: heavy }, ({ path }) => ({ path, namespace: "vendor" }));
      // Imported directly, an ES library's default export would be taken for the whole module.
      plugin.onLoad({ filter: /./, namespace: "vendor" }, ({ path }) => {
        used.add(path);
        const id = JSON.stringify(`#${vendorName(path)}`);
        return { contents: `export * from ${id}; export { default } from ${id};` };
      });
    },
  };
}
