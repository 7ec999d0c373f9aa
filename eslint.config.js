import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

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
  {
    files: ["src/**"],
    ignores: ["src/git/**"],
    rules: {
      "no-restricted-imports": ["error", "isomorphic-git"],
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "MemberExpression[property.name='tryGit'], CallExpression > MemberExpression.callee[property.name='git'], ImportSpecifier[imported.name=/^(runGit|startGit)$/]",
          message: "Only src/git builds git's command lines.",
        },
      ],
    },
  },
);
