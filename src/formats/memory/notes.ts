import { completeEntry } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { createRedactor } from "../../redaction/redactor.js";
import { collect, groupBy, uniqueBy } from "../../support/lists.js";
import type { InForce } from "../../threads/in-force.js";
import { listInForce } from "../../threads/list.js";
import { publishable } from "../publishable.js";
import { withRetiredMarked } from "../retired.js";

// What a block may say of the checkpoints that reach its branch. It all still needs redacting.

const MAX_ENTRIES_WITH_QUESTIONS = 200;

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

/** The shareable questions that are open on the branch, whoever asked them. The newest is last. */
export async function openQuestions(inForce: InForce): Promise<string[]> {
  const { log, place } = inForce;
  const lists = await Promise.all(
    [[key.pinned], [key.branch(place.branch)], []].map((keys) =>
      log.list({
        keys: [key.has("question"), key.shareable, ...keys],
        limit: MAX_ENTRIES_WITH_QUESTIONS,
      }),
    ),
  );
  const among = await inForce.clock.newestFirst(uniqueBy(lists.flat(), ({ id }) => id));
  const open = await collect(
    listInForce(inForce, {
      among,
      wants: ({ kind, entry }) => kind === "question" && !entry.private,
    }),
  );
  const { excerptsOf } = createRedactor(log.repo);
  return [...groupBy(open, ({ entry }) => entry)].reverse().flatMap(([{ imported }, items]) => {
    const hide = excerptsOf([imported?.text ?? ""]);
    return items.map(({ text }) => hide(text));
  });
}
