import { listBlobs } from "../../git/commits.js";
import type { Repository } from "../../git/repository.js";
import { hasAllObjects } from "../../git/revisions.js";
import { dropIndex, indexIsSound } from "../../log/index/store.js";
import { openLog } from "../../log/log.js";
import { expectedNotes, rebuildNotes } from "../../log/notes.js";
import { NOTES_REF } from "../../log/refs.js";
import { strayPaths } from "../../stores/contents.js";
import { chunksOf, unique } from "../../support/lists.js";
import { plural } from "../../support/text.js";
import { removeOurEmptyObjects } from "./empty-objects.js";
import { byFix, type Checked, type Observed } from "./finding.js";
import { forgetOldTips, tipOf } from "./repair.js";

export function checkCaches(repo: Repository): Checked {
  const strays = strayPaths(repo).map((path): Observed => ({
    message: `${path} is not a file that this release keeps, so a purge does not search it`,
    remedy: "delete it, unless a newer release uses it",
    harmless: true,
  }));
  if (indexIsSound(repo)) return { summary: "the index is sound", found: strays };
  const fix = async (): Promise<void> => {
    dropIndex(repo);
    await openLog(repo, { writing: true });
  };
  const message = "the index is damaged or from another release; no checkpoint is affected";
  return { summary: "", found: [{ message, remedy: byFix("rebuild it"), fix }, ...strays] };
}

export async function checkNotes(repo: Repository): Promise<Checked> {
  const [expected, actual] = await Promise.all([
    openLog(repo).then(expectedNotes),
    readNotes(repo),
  ]);
  // Lines are added as they come, and rebuilt in the order of the log.
  const lines = (note = ""): string => note.split("\n").sort().join("\n");
  const commits = unique([...expected.keys(), ...(actual?.keys() ?? [])]);
  const wrong = commits.filter(
    (commit) => lines(expected.get(commit)) !== lines(actual?.get(commit)),
  );
  const summary = `${plural(expected.size, "commit")} noted`;
  if (actual && wrong.length === 0) return { summary, found: [] };
  const message = actual
    ? `the notes on ${plural(wrong.length, "commit")} differ from the logs`
    : `${NOTES_REF} leads to missing objects`;
  const fix = async (): Promise<void> => {
    await removeOurEmptyObjects(repo);
    await rebuildNotes(repo);
    await forgetOldTips(repo, NOTES_REF);
  };
  return { summary, found: [{ message, remedy: byFix("rebuild them"), fix }] };
}

/** Null when any object of the notes or of their history is missing. */
async function readNotes(repo: Repository): Promise<Map<string, string> | null> {
  const notes = new Map<string, string>();
  const tip = await tipOf(repo, NOTES_REF);
  if (tip === null) return notes;
  const [isWhole, items] = await Promise.all([hasAllObjects(repo, tip), listBlobs(repo, tip)]);
  if (!isWhole || !items) return null;
  for (const batch of chunksOf(items, 256)) {
    const blobs = await Promise.all(batch.map(({ oid }) => repo.objects.read(oid)));
    for (const [at, { path }] of batch.entries()) {
      const blob = blobs[at];
      if (!blob) return null;
      notes.set(path.replaceAll("/", ""), blob.content.toString());
    }
  }
  return notes;
}
