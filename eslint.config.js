import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

// A folder of src/ imports only from the rows below its own.
const ROWS = [
  ["cli"],
  ["host", "report", "backup"],
  ["engine", "agents", "units", "history"],
  ["check"],
  ["steps", "store", "models", "sandbox", "channels"],
  ["forge"],
  ["rig", "template"],
  ["schedule", "policy", "http", "feeds", "logs"],
  ["core"],
];

const layers = ROWS.flatMap((row, index) =>
  row.map((folder) => {
    const barred = ROWS.slice(0, index + 1)
      .flat()
      .filter((other) => other !== folder);
    const pattern = {
      regex: `^(\\.\\./)+(${barred.join("|")})/`,
      message: `${folder}/ may import only from the rows below it (docs/architecture.md).`,
    };
    return {
      files: [`src/${folder}/**`],
      rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
    };
  }),
);

export default defineConfig(
  { ignores: ["dist", "**/node_modules", "test/fixtures"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["src/**/*.ts", "scripts/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ["**/*.{js,mjs}"],
    languageOptions: { globals: { process: "readonly", console: "readonly" } },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  { rules: { "no-duplicate-imports": "error" } },
  layers,
);
