import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

// Imports point down this list, never up.
const LAYERS = [
  ["cli", "mcp"],
  ["agents", "doctor", "hooks", "importers", "projections", "resume", "saving", "sharing", "why"],
  ["conversations", "markdown", "redaction", "savepoints", "search", "threads", "transcripts"],
  ["log"],
  ["entry"],
  ["git"],
  ["support"],
];

const layerRules = LAYERS.map((folders, depth) => ({
  files: folders.map((folder) => `src/${folder}/**`),
  rules: {
    "no-restricted-imports": [
      "error",
      {
        paths: folders.includes("git") ? [] : ["isomorphic-git"],
        patterns: LAYERS.slice(0, depth)
          .flat()
          .map((above) => ({ regex: `^(\\.\\./)+${above}/`, message: "Imports point down." })),
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ["dist", "fixtures"] },
  js.configs.recommended,
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  { files: ["test/**/*.ts", "*.ts"], extends: [tseslint.configs.recommended] },
  {
    files: ["bin/**", "test/**/*.mjs", "test/**/*.cjs"],
    languageOptions: {
      globals: {
        performance: "readonly",
        process: "readonly",
        console: "readonly",
        Buffer: "readonly",
        URL: "readonly",
      },
    },
  },
  { files: ["**/*.cjs"], languageOptions: { globals: { __dirname: "readonly" } } },
  { rules: { "no-control-regex": "off" } },
  layerRules,
);
