import { existsSync, readdirSync, type Dirent } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { orElse } from "../../agents/folders.js";
import { isNoteFolder, isNoteName } from "../../formats/notes/names.js";
import { remoteNames } from "../../git/branches.js";
import { openBare } from "../../git/bundles.js";
import { storeOfFolder } from "../../git/discover.js";
import type { Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { LOG_REF } from "../../log/refs.js";
import { readRecord } from "../../log/stored.js";
import { unique } from "../../support/lists.js";
import { command, label, shellWord } from "./brief/words.js";

/** Where notes are looked for. Walking the whole tree would be too slow for a brief. */
const NOTE_PLACES = ["", "docs", "doc", "docs/architecture"];
const MAX_OFFERED = 6;

/** Sentences that say where checkpoints could come from, for a log that has none. */
export async function offersFor(log: Log): Promise<string[]> {
  const { repo } = log;
  const [remote, ...others] = remoteNames(repo);
  const notes = noteFiles(repo);
  const place = others.length === 0 ? label(remote ?? "") : "a remote";
  return [
    ...(await storeOffers(log)),
    ...(notes.length > 0
      ? [`Bring in the notes that are here: ${command(`import ${notes.join(" ")}`)}`]
      : []),
    ...(remote ? [`Fetch any that were pushed to ${place}: ${command("pull")}`] : []),
  ];
}

/** Offers the checkpoints that were saved here before `git init`, until the log has them. */
export async function storeOffers(log: Log): Promise<string[]> {
  const { repo } = log;
  if (repo.layout.standalone) return [];
  const paths = await Promise.all(
    unique([repo.root, repo.layout.cwd]).map((folder) => storeOfFolder(folder, repo.env)),
  );
  const offers: string[] = [];
  for (const path of paths.filter((each) => existsSync(each))) {
    // A damaged store must not cost the user their brief.
    if (!(await holdsMore(log, path).catch(() => false))) continue;
    const how = command(`import ${shellWord(path) ?? JSON.stringify(path)}`);
    offers.push(
      `Checkpoints were saved in this folder before it was a repository. Bring them in: ${how}`,
    );
  }
  return offers;
}

/** An import copies in order, so the log has all of a store once it has the last record. */
async function holdsMore({ repo, records }: Log, path: string): Promise<boolean> {
  const store = await openBare(repo, path);
  const tip = await store.objects.resolve(LOG_REF);
  const { id } = tip ? await readRecord(store, tip) : { id: undefined };
  return !!id && records.count(key.id(id)) + records.count(key.target(id)) === 0;
}

/** The files and folders that are named like notes, as words for a shell in the current folder. */
function noteFiles({ root, layout }: Repository): string[] {
  const isNotes = (item: Dirent): boolean =>
    item.isDirectory() ? isNoteFolder(item.name) : item.isFile() && isNoteName(item.name);
  return NOTE_PLACES.flatMap((place) =>
    orElse([], () => readdirSync(join(root, place), { withFileTypes: true }))
      .filter(isNotes)
      .map(({ name }) =>
        relative(layout.cwd, join(root, place, name))
          .split(sep)
          .join(posix.sep),
      )
      .sort(),
  )
    .flatMap((path) => shellWord(path.startsWith("-") ? `./${path}` : path) ?? [])
    .slice(0, MAX_OFFERED);
}
