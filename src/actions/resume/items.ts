import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { changedPaths } from "../../git/diffs.js";
import { filesNamedIn, key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { unique, uniqueBy } from "../../support/lists.js";
import { memoised } from "../../support/memoised.js";
import { SECONDS_IN } from "../../support/time.js";
import { documentItems, itemsOfConversation } from "../../threads/conversations/read.js";
import { conversationIdsOf } from "../../threads/conversations/steps.js";
import { identityOf, InForce, type Item, type JudgedItem } from "../../threads/in-force.js";
import { placeOfEntry } from "../../threads/place.js";
import { selectItems, type Selection } from "../../threads/select.js";
import { entriesBehind } from "./behind.js";
import type { Choice } from "./choose.js";
import type { CurrentWork } from "./current-work.js";
import type { Notes } from "./notes.js";
import type { View } from "./view.js";

/** What is in force for a brief, and what teammates have lately taken out of force. */
export interface BriefItems extends Selection {
  retiredByOthers: Required<Pick<JudgedItem, keyof Item | "retiredBy">>[];
  /** Why some merged work may have gone unseen. */
  doubt?: string;
}

interface Sources {
  view: View;
  choice: Choice;
  budget: number;
  notes: Promise<Notes>;
  work: Promise<CurrentWork>;
}

const CHARACTERS_PER_ITEM = 130;
const LATEST_RETIREMENTS = 12;
const MAX_ANNOUNCED = 20;
const ANNOUNCED_FOR_MS = SECONDS_IN.week * 1000;

export async function readItems(log: Log, sources: Sources): Promise<BriefItems> {
  const { view, choice, budget } = sources;
  const { checkpoint, by } = choice;
  const { conversation } = await sources.notes;
  const then = by === "id" && checkpoint.git?.branch && (await placeOfEntry(log, checkpoint));
  const inForce = new InForce(log, { ...(then || view.place), conversation: conversation?.id });
  const { clock, place } = inForce;
  const [selection, retiredByOthers] = await Promise.all([
    selectItems(inForce, {
      room: Math.ceil(budget / CHARACTERS_PER_ITEM),
      given: [
        ...(conversation ? itemsOfConversation(conversation) : []),
        ...(by === "id" ? [] : await documentItems(log, place.branch, conversation?.id)),
      ],
      files: memoised(() => filesInUse(inForce, sources)),
      behind: (paths) => entriesBehind(log, place.tip, paths),
      // A whole document may have replaced what its conversation's earlier checkpoints said.
      wants: async (entry) =>
        !(
          conversation?.entries.some(({ id }) => id === entry.id) &&
          conversationIdsOf(entry).length === 1
        ) &&
        (by !== "id" || !(await clock.follows(entry, checkpoint))),
    }),
    by === "id" ? [] : recentRetirements(inForce),
  ]);
  const live = new Set(selection.items.map(identityOf));
  const gone = uniqueBy(retiredByOthers, identityOf).filter((item) => !live.has(identityOf(item)));
  return { ...selection, retiredByOthers: gone, doubt: inForce.reach.doubt };
}

/** The files that an agent is working on, those that are dirty and those that this branch changed. */
async function filesInUse({ log, reach, place }: InForce, sources: Sources): Promise<string[]> {
  const [{ work }, base] = await Promise.all([sources.work, reach.ancestry.forkPoint()]);
  const { edited = [], request = "" } = work?.activity ?? {};
  const dirty = sources.view.present?.status.items.map(({ path }) => path) ?? [];
  const changed =
    base && place.tip && base.oid !== place.tip
      ? await changedPaths(log.repo, base.oid, place.tip)
      : [];
  const all = [...edited, ...filesNamedIn(request), ...dirty.slice(0, 100), ...changed];
  return unique(all).filter((path) => path !== "" && !/^(?:\/|\.\.\/|~|\w:)|…/.test(path));
}

/** A teammate's retirement is announced until the user next saves here, or for a week if merged. */
async function recentRetirements(inForce: InForce): Promise<BriefItems["retiredByOthers"]> {
  const { log, clock, place, reach } = inForce;
  if (!log.hasRetirements || log.ownKey === "") return [];
  const [latest, own] = await Promise.all([
    log.list({ keys: [key.hasRetires], anyOf: log.teammateKeys, limit: LATEST_RETIREMENTS }),
    log.first({ keys: [key.local, key.branch(place.branch), key.explicit, key.meaningful] }),
  ]);
  const lastSave = own ? await clock.instantOf(own) : undefined;
  const isAnnounced = (by: Entry): boolean => {
    const came = clock.arrivalOf(by) ?? createdTime(by) + 999;
    const isRecent = Date.now() - came < ANNOUNCED_FOR_MS;
    return lastSave === undefined
      ? isRecent
      : came > lastSave || (isRecent && by.git?.branch !== place.branch);
  };
  const announced = latest.filter((by) => !log.isOwn(by) && isAnnounced(by));
  const closed = await Promise.all(announced.map((by) => inForce.closedBy(by)));
  const items = closed.flatMap((each) => each.slice(0, MAX_ANNOUNCED));
  const reaches = await Promise.all(items.map(({ entry }) => reach.has(entry)));
  const judged = await inForce.judge(items.filter((_, at) => reaches[at]));
  return judged.flatMap(({ kind, text, entry, retiredBy }) =>
    retiredBy && announced.some(({ id }) => id === retiredBy.id)
      ? { kind, text, entry, retiredBy }
      : [],
  );
}
