import { expect, test } from "vitest";
import { ENTRY_LISTS, IN_FORCE_LISTS } from "../../src/entry/items.js";
import { scratchRepo } from "../support/scratch.js";

test("every declared list is saved by its flag, and retired if it stays in force", async () => {
  const repo = await scratchRepo();
  const flags = ENTRY_LISTS.flatMap(({ singular }) => [`--${singular}`, `Some ${singular}`]);
  const entry = await repo.checkpoint("All lists", ...flags);
  for (const { name, singular } of ENTRY_LISTS) expect(entry[name]).toEqual([`Some ${singular}`]);

  const items = await repo.lines("decisions");
  expect(items.map(({ kind, handle }) => `${kind} ${handle[0]}`)).toEqual(
    IN_FORCE_LISTS.map(({ singular, letter }) => `${singular} ${letter}`),
  );
  expect(new Set(IN_FORCE_LISTS.map(({ letter }) => letter)).size).toBe(IN_FORCE_LISTS.length);

  const closing = await repo.checkpoint(
    "None",
    ...items.flatMap(({ handle }) => ["--retire", handle]),
  );
  // The first release skips a record whose `retires` has any other kind.
  expect(closing.retires.map(({ kind }) => kind)).toEqual(["question", "decision"]);
  expect((await repo.run("decisions", "--json")).stdout).toBe("");
});
