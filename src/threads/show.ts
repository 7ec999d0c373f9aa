import { retirementsOf } from "../entry/retired.js";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";
import { findEntry } from "../log/find.js";
import { key } from "../log/keys.js";
import { openLog } from "../log/log.js";
import { Marker, type Marks } from "./marks.js";

export interface Shown {
  entry: Entry & Marks;
  /** Byte for byte. Null when there is none. */
  response: Buffer | null;
}

/** One checkpoint by id, prefix or conversation name, or else the latest. */
export async function showCheckpoint(repo: Repository, name?: string): Promise<Shown> {
  const log = await openLog(repo);
  const found = await findEntry(log, name);
  const [response, [entry = found]] = await Promise.all([
    log.response(found),
    new Marker(log).mark([found]),
  ]);
  if (entry.responseInfo && !response && !entry.sharedBy) {
    repo.reporter.warn(`the response of ${entry.id} is missing`, "run 'git checkpoint doctor'");
  }
  return { entry, response };
}

/** The user's latest note on the branch of an automatic checkpoint. */
export async function noteBefore(repo: Repository, automatic: Entry): Promise<Shown | undefined> {
  const keys = [key.local, key.branch(automatic.git?.branch), key.explicit, key.meaningful];
  const note = await (await openLog(repo)).first({ keys: [...keys, key.kind("snapshot")] });
  return note && showCheckpoint(repo, note.id);
}

/** A checkpoint that was just saved, with the items that it closed. */
export async function withClosed(repo: Repository, entry: Entry): Promise<Entry & Marks> {
  if (retirementsOf(entry).length === 0) return entry;
  return (await new Marker(await openLog(repo)).mark([entry]))[0] ?? entry;
}
