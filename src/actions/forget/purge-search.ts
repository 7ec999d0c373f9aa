import { MIN_PREFIX_LENGTH } from "../../entry/limits.js";
import { isUnreadable } from "../../entry/record.js";
import { isEntry } from "../../entry/schema.js";
import { readFiles } from "../../log/attachments.js";
import { walkChain } from "../../log/chain.js";
import { findById } from "../../log/find.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { originOf } from "../../log/refs.js";
import { readRecord } from "../../log/stored.js";
import { matcherOf } from "../../stores/erase.js";
import { UserError } from "../../support/errors.js";
import { chunksOf, collect, unique } from "../../support/lists.js";
import { entryIdOf } from "../share/chains.js";
import { isOwnOrigin } from "../share/own-records.js";
import { notTheAuthor } from "./forget.js";

/** Like `findById`, but among the user's own entries, and the forgotten ones count too. */
export async function findToPurge(log: Log, typed: string): Promise<string> {
  const prefix = typed.toLowerCase();
  const filters = prefix.length < MIN_PREFIX_LENGTH ? [] : [key.idPrefix(prefix), key.purge];
  const stored = await collect(log.records.find({ anyOf: filters }, 256));
  const own = stored.filter(({ origin }) => isOwnOrigin(log, origin));
  const newer = log.index.unreadable.filter(({ ref }) => !originOf(ref));
  const ids = unique([...own.map(({ record }) => entryIdOf(record)), ...newer.map(({ id }) => id)]);
  const [id, ...others] = ids.filter((each) => filters.length > 0 && each?.startsWith(prefix));
  if (id === undefined) throw notTheAuthor(await findById(log, typed));
  if (others.length === 0) return id;
  throw new UserError(`'${typed}' is ambiguous: it starts ${[id, ...others].join(", ")}`, {
    hint: "give more letters",
  });
}

const MIN_TEXT_LENGTH = 4;

/** The spellings to look for, whatever white space an editor or `echo` added to the text. */
export function textsToMatch(given: string): string[] {
  const text = given.replace(/\r\n?/g, "\n").trim();
  const lines = text.split("\n").map((line) => line.trimEnd());
  if (text.length >= MIN_TEXT_LENGTH) return unique([text, lines.join("\n")]);
  throw new UserError(`the text to match is ${text ? "too short" : "empty"}`, {
    hint: `give at least ${MIN_TEXT_LENGTH} characters`,
  });
}

export interface Matches {
  /** The user's entries that hold the text, themselves or in a correction. */
  ids: string[];
  /** Damaged records in the private log that hold it, and have no id to forget. */
  commits: string[];
  teammates: { id: string; author: string }[];
}

/** Reads every stored file, since the index holds neither all fields nor the exact bytes. */
export async function findHolding(log: Log, texts: string[]): Promise<Matches> {
  const { repo } = log;
  const holds = matcherOf(texts);
  const commitHolds = async (commit: string): Promise<boolean> =>
    (await readFiles(repo, commit)).some(([, content]) => holds(content));
  const matches: Matches = { ids: [], commits: [], teammates: [] };
  let done = 0;
  for (const [ref, tip] of Object.entries(log.index.tips)) {
    const origin = originOf(ref);
    for (const batch of chunksOf((await walkChain(repo, { ref, tip }, null)).commits, 64)) {
      const found = await Promise.all(batch.map(commitHolds));
      for (const commit of batch.filter((_, at) => found[at])) {
        const record = await readRecord(repo, commit);
        const id = entryIdOf(record);
        const readable = isUnreadable(record) ? undefined : record;
        // Links and tombstones hold nobody's words.
        if (readable && !isEntry(readable) && readable.kind !== "amendment") continue;
        if (origin && origin.authorKey !== log.ownKey) {
          matches.teammates.push({
            id: id ?? commit,
            author: readable?.author.name ?? origin.authorKey,
          });
        } else if (id) matches.ids.push(id);
        else if (!origin) matches.commits.push(commit);
      }
      repo.reporter.progress("Searching checkpoints", (done += batch.length), log.index.sequence);
    }
  }
  return { ...matches, ids: unique(matches.ids) };
}
