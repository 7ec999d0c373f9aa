import { MIN_PREFIX_LENGTH } from "../entry/limits.js";
import type { Entry } from "../entry/schema.js";
import { NegativeAnswer, UserError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { key } from "./keys.js";
import type { Log } from "./log.js";

export const HOW_TO_SAVE = `make one with 'git checkpoint -m "<what you did>" --next "<what is next>"'`;

/**
 * The entry that a user means: a conversation's latest by its exact name, else one by its id or a
 * unique prefix. With no name, the user's own latest, else anyone's.
 */
export async function findEntry(log: Log, name?: string): Promise<Entry> {
  if (name === undefined) {
    const latest = (await log.first({ keys: [key.local] })) ?? (await log.first());
    if (latest) return latest;
    log.records.reportUnreadable();
    throw new NegativeAnswer("there are no checkpoints yet", { hint: HOW_TO_SAVE });
  }
  return (await log.first({ keys: [key.conversation(name)] })) ?? findById(log, name);
}

/** The entry with an id or a unique prefix of one. */
export async function findById(log: Log, typed: string): Promise<Entry> {
  const prefix = typed.toLowerCase();
  if (/^[k-z]+$/.test(prefix) && prefix.length < MIN_PREFIX_LENGTH) {
    throw new NegativeAnswer(`no checkpoint matches '${typed}'`, {
      hint: `give at least ${MIN_PREFIX_LENGTH} letters of its id`,
    });
  }
  const found = await log.list({
    keys: [prefix.length === 16 ? key.id(prefix) : key.idPrefix(prefix)],
    where: ({ id }) => id.startsWith(prefix),
    limit: 10,
  });
  const ids = unique(found.map(({ id }) => id));
  if (ids.length > 1) {
    throw new UserError(`'${typed}' is ambiguous: it starts ${ids.join(", ")}`, {
      hint: "give more letters",
    });
  }
  const entry = found.find((each) => log.isOwn(each)) ?? found[0];
  if (entry) return entry;
  const unreadable = log.index.unreadable.find(({ id }) => prefix && id?.startsWith(prefix));
  if (unreadable)
    throw new UserError(`cannot read checkpoint ${unreadable.id}: ${unreadable.detail}`);
  throw new NegativeAnswer(`no checkpoint matches '${typed}'`, {
    hint: "run 'git checkpoint log'",
  });
}
