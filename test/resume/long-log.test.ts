import { readdirSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { LOG_REF } from "../../src/log/refs.js";
import { scratchTeam } from "../sharing/team.js";
import { entryNumber, plant } from "../support/records.js";
import { briefOf } from "./support.js";

const INDEX = ".git/checkpoint/index";

it("gives the same brief and status from cached records, also after they are corrected", async () => {
  const repo = await (await scratchTeam()).join("dev");
  const entries = Array.from({ length: 40 }, (_, at) =>
    entryNumber(at, { decisions: [`Rule ${at}.`], pinned: true, git: { branch: `topic-${at}` } }),
  );
  await plant(await repo.open(), LOG_REF, entries);
  const views = async () => [
    await briefOf(repo),
    await repo.ok("status", "--all", "--json", "--since", "2025-12-01"),
  ];
  const first = await views();
  expect(readdirSync(repo.path(INDEX)).filter((name) => /^records-/.test(name))).toHaveLength(2);
  expect(await views()).toEqual(first);

  await repo.amend(entries[3].id, { title: "Corrected", decisions: ["Rule three"] });
  await repo.forget(entries[4].id);
  const [brief, status] = await views();
  expect(brief).toContain("Rule three");
  expect(status).toContain("Corrected");
  expect(brief + status).not.toMatch(/Rule [34]\.|"Entry [34]"/);
  rmSync(repo.path(INDEX), { recursive: true });
  expect(await views()).toEqual([brief, status]);
});
