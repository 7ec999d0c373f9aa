import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { expect, it } from "vitest";
import { STORES } from "../../src/stores/list.js";
import type { Store } from "../../src/stores/store.js";
import { PROJECT } from "../support/environment.mjs";

const pathOf = ({ path, perWorktree }: Store) =>
  `\`${path}\`${perWorktree ? ", in each worktree's own git directory" : ""}`;

function purgeOf({ purge }: Store) {
  if (typeof purge === "object") return `Deletes the ${purge.deletes} that hold the text`;
  return { whole: "Deletes it", supplied: "Erases the text", none: "Leaves it" }[purge];
}

const TABLES: Record<string, Record<string, (store: Store) => string>> = {
  "storage.md": {
    Path: pathOf,
    Kind: ({ kind }) => kind,
    Holds: ({ holds }) => holds,
    "If deleted": ({ ifDeleted }) => ifDeleted,
  },
  "privacy.md": {
    What: ({ holds }) => holds,
    Where: pathOf,
    Kept: ({ kept }) => kept,
    "A purge": purgeOf,
  },
};

it.each(Object.entries(TABLES))("docs/%s lists every store", async (page, columns) => {
  const rows = [
    Object.keys(columns),
    Object.keys(columns).map(() => "-"),
    ...Object.values(STORES).map((store) => Object.values(columns).map((cell) => cell(store))),
  ];
  const table = rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  const filepath = join(PROJECT, "docs", page);
  const [before, start, , end, after] = readFileSync(filepath, "utf8").split(
    /(<!-- Generated from .* -->|<!-- End of the generated table\. -->)/,
  );
  expect(end).toBeDefined();
  const options = { ...(await resolveConfig(filepath)), filepath };
  const text = await format(`${before}${start}\n\n${table}\n\n${end}${after}`, options);
  await expect(text).toMatchFileSnapshot(filepath);
});
