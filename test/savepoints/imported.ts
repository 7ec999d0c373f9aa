import { importPaths, listCheckpoints } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { scratchRepo } from "../support/scratch.js";

/** The entry that a file's one savepoint becomes in a new repository. */
export async function importedFrom(path: string) {
  const repo = await (await scratchRepo()).open();
  await importPaths(repo, [path]);
  const [entry] = await collect(listCheckpoints(repo, { kind: "savepoint" }));
  return entry;
}
