import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { filesNamedIn, key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { unique, uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { SECONDS_IN } from "../../support/time.js";
import { documentItems, itemsOfThread, threadIdsOf } from "../../threads/conversations/items.js";
import { identityOf, InForce, type Item, type Judged } from "../../threads/in-force.js";
import { selectItems, type Selection } from "../../threads/select.js";
import { entriesBehind } from "./behind.js";
import type { Choice } from "./choose.js";
import type { Notes } from "./notes.js";
import type { View } from "./view.js";
import type { WorkInHand } from "./work-in-hand.js";

/** What is in force for a brief, and what teammates have lately taken out of force. */
export interface Standing extends Selection {
  retiredByOthers: Required<Pick<Judged, keyof Item | "retiredBy">>[];
  /** Why some merged work may have gone unseen. */
  doubt?: string;
}

interface Sources {
  view: View;
  choice: Choice;
  budget: number;
  notes: Promise<Notes>;
  work: Promise<WorkInHand>;
}

const CHARACTERS_PER_ITEM = 130;
const LATEST_RETIREMENTS = 12;
const MAX_ANNOUNCED = 20;
const NEWS_MS = SECONDS_IN.week * 1000;

export async function readStanding(log: Log, sources: Sources): Promise<Standing> {
  const { view, choice, budget } = sources;
  const { checkpoint, by } = choice;
  const { thread } = await sources.notes;
  const { branch, head } = checkpoint.git ?? {};
  const then = by === "id" &&
    branch && { branch, tip: head ? await log.repo.objects.resolve(head) : null };
  const inForce = new InForce(log, { ...(then || view.place), conversation: thread?.id });
  const { clock, place } = inForce;
  const [selection, retiredByOthers] = await Promise.all([
    selectItems(inForce, {
      room: Math.ceil(budget / CHARACTERS_PER_ITEM),
      given: [
        ...(thread ? itemsOfThread(thread) : []),
        ...(by === "id" ? [] : await documentItems(log, place.branch, thread?.id)),
      ],
      files: memoised(() => filesAtHand(inForce, sources)),
      behind: (paths) => entriesBehind(log, place.tip, paths),
      // A whole document may have replaced what its thread's earlier checkpoints said.
      wants: async (entry) =>
        !(thread?.entries.some(({ id }) => id === entry.id) && threadIdsOf(entry).length === 1) &&
        (by !== "id" || !(await clock.follows(entry, checkpoint))),
    }),
    by === "id" ? [] : newsOfRetirements(inForce),
  ]);
  const live = new Set(selection.items.map(identityOf));
  const gone = uniqueBy(retiredByOthers, identityOf).filter((item) => !live.has(identityOf(item)));
  return { ...selection, retiredByOthers: gone, doubt: inForce.reach.doubt };
}

/** The files under way, those that are dirty, and those that this branch has changed. */
async function filesAtHand({ log, reach, place }: InForce, sources: Sources): Promise<string[]> {
  const [{ work }, base] = await Promise.all([sources.work, reach.forkPoint()]);
  const { edited = [], request = "" } = work?.activity ?? {};
  const dirty = sources.view.present?.status.items.map(({ path }) => path) ?? [];
  const args = ["diff-tree", "-r", "-z", "--name-only", "--no-renames"];
  const changed =
    base && place.tip && base.oid !== place.tip
      ? (await log.repo.tryGit([...args, base.oid, place.tip, "--"])).stdout
      : "";
  const all = [
    ...edited,
    ...filesNamedIn(request),
    ...dirty.slice(0, 100),
    ...changed.toString().split("\0"),
  ];
  return unique(all).filter((path) => path !== "" && !/^(?:\/|\.\.\/|~|\w:)|…/.test(path));
}

/** A retirement is news until the user next saves here. One that a merge brought is for a week. */
async function newsOfRetirements(inForce: InForce): Promise<Standing["retiredByOthers"]> {
  const { log, clock, place, reach } = inForce;
  if (!log.hasRetirements || log.ownKey === "") return [];
  const [latest, own] = await Promise.all([
    log.list({ keys: [key.hasRetires], anyOf: log.teammateKeys, limit: LATEST_RETIREMENTS }),
    log.first({ keys: [key.local, key.branch(place.branch), key.explicit, key.meaningful] }),
  ]);
  const lastSave = own ? await clock.instantOf(own) : undefined;
  const isNews = (by: Entry): boolean => {
    const came = clock.arrivalOf(by) ?? createdTime(by) + 999;
    const isRecent = Date.now() - came < NEWS_MS;
    return lastSave === undefined
      ? isRecent
      : came > lastSave || (isRecent && by.git?.branch !== place.branch);
  };
  const news = latest.filter((by) => !log.isOwn(by) && isNews(by));
  const closed = await Promise.all(news.map((by) => inForce.closedBy(by)));
  const items = closed.flatMap((each) => each.slice(0, MAX_ANNOUNCED));
  const reaches = await Promise.all(items.map(({ entry }) => reach.has(entry)));
  const judged = await inForce.judge(items.filter((_, at) => reaches[at]));
  return judged.flatMap(({ kind, text, entry, retiredBy }) =>
    retiredBy && news.some(({ id }) => id === retiredBy.id) ? { kind, text, entry, retiredBy } : [],
  );
}
