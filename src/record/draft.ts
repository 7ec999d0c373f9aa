import { basename } from "node:path";
import { inferTitle } from "../entry/describe.js";
import { describeResponse } from "../entry/input.js";
import { completeEntry, type EntryDraft } from "../entry/record.js";
import type { Entry } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";

/**
 * The steps of making an entry that need neither the work tree nor the log: it describes the
 * response, and infers a title when there is none. An import takes only these, since its entries
 * describe the past.
 */
export function draftEntry(repo: Repository, content: EntryDraft, response?: Buffer): Entry {
  const entry = completeEntry({ ...content, responseInfo: response && describeResponse(response) });
  if (entry.title.trim() !== "") return entry;
  return { ...entry, title: inferTitle(entry.git, basename(repo.root)), titleInferred: true };
}
