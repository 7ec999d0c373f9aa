import { completeEntry } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { createRedactor } from "../../redaction/redactor.js";
import { collect, groupBy } from "../../support/lists.js";
import type { InForce, Item } from "../../threads/in-force.js";
import { listInForce } from "../../threads/list.js";
import { publishable } from "../publishable.js";
import { withRetiredMarked } from "../retired.js";

// What a block may say of the checkpoints that reach its branch. It all still needs redacting.

/** How many checkpoints with questions are read, at each try, until enough open ones are found. */
const READ_LIMITS = [40, 200, 2000];

/** Whether it was saved where the block is rendered. A detached HEAD stands for any branch. */
export const isOnBranch = ({ git }: Entry, branch: string | null): boolean =>
  !branch || !git?.branch || git.branch === branch;

/**
 * Saves as this branch sees them. Where work stands is a matter for its own branch, and a pin
 * carries only a checkpoint's items to the others.
 */
export async function asSeenHere(inForce: InForce, saves: readonly Entry[]): Promise<Entry[]> {
  const { log, place, reach } = inForce;
  const safe = await publishable(log, saves);
  const marked = await withRetiredMarked(log, safe, { openQuestionsOnly: true });
  return Promise.all(
    marked.map(async (save): Promise<Entry> => {
      if (isOnBranch(save, place.branch)) return save;
      const { status, phase, finished, ...work } = save;
      if (!save.pinned || (await reach.hasWorkOf(save))) return { ...work, next: [] };
      const { id, createdAt, author, git, decisions, questions, lessons, context } = save;
      const items = { decisions, questions, lessons, context };
      return completeEntry({ id, createdAt, author, git, titleInferred: true, ...items });
    }),
  );
}

/** The latest shareable questions that are open on the branch, whoever asked. The newest is last. */
export async function openQuestions(inForce: InForce, enough: number): Promise<string[]> {
  const { log, place, clock } = inForce;
  const wants = ({ kind, entry }: Item): boolean => kind === "question" && !entry.private;
  const read = new Map<string, Entry>();
  let open: Item[] = [];
  // The branch's own come before the rest, which each need a search of the history.
  for (const keys of [[key.pinned], [key.branch(place.branch)], []]) {
    for (const limit of open.length < enough ? READ_LIMITS : []) {
      const found = await log.list({ keys: [key.has("question"), key.shareable, ...keys], limit });
      for (const entry of found) if (!read.has(entry.id)) read.set(entry.id, entry);
      const among = await clock.newestFirst([...read.values()]);
      open = await collect(listInForce(inForce, { among, wants }));
      if (open.length >= enough || found.length < limit) break;
    }
  }
  const { excerptsOf } = createRedactor(log.repo);
  return [...groupBy(open, ({ entry }) => entry)].reverse().flatMap(([{ imported }, items]) => {
    const hide = excerptsOf([imported?.text ?? ""]);
    return items.map(({ text }) => hide(text));
  });
}
