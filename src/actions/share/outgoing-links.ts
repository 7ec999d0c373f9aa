import { derivedId } from "../../entry/id.js";
import type { Entry, Link } from "../../entry/schema.js";
import { key } from "../../log/keys.js";
import { originOf } from "../../log/refs.js";
import type { Stored } from "../../log/replay.js";
import { chunksOf, collect, groupBy, unique } from "../../support/lists.js";
import type { RemoteView } from "./remote-view.js";

const namedBy = (link: Link): string[] =>
  [link, ...(link.combined ?? [])].flatMap(({ entries }) => entries);

/** Only the last committer's link can lead from a squash to the others' checkpoints. */
const joinsOthers = ({ combined = [] }: Link): boolean =>
  combined.some(({ commits = [] }) => commits.length > 0);

/** The links that the remote lacks, naming only the entries that it has or is about to get. */
export async function planLinks(view: RemoteView, recent: Link[], going: Entry[]): Promise<Link[]> {
  const { log, live, tracking, remote } = view;
  const findLinks = async (anyOf: string[]): Promise<Stored<Link>[]> =>
    (await collect(log.records.find({ keys: [key.kind("link")], anyOf }, 256))) as Stored<Link>[];
  const goingIds = new Set(going.map(({ id }) => id));
  const goingHeads = new Set(going.flatMap(({ git }) => git?.head ?? []));
  const isOnRemote = (ref: string): boolean => {
    const origin = originOf(ref);
    return ref === live || (origin?.remote === remote.name && origin.authorKey !== log.ownKey);
  };
  const remoteHas = (wanted: string): boolean => {
    for (const row of log.records.rows({ keys: [wanted, key.listed] }))
      if (isOnRemote(row.ref)) return true;
    return false;
  };

  const commits = new Set([...recent.map(({ commit }) => commit), ...goingHeads]);
  for (const ids of chunksOf([...goingIds], 256)) {
    for (const { record } of await findLinks(ids.map(key.target))) commits.add(record.commit);
  }
  const planned: Link[] = [];
  for (const batch of chunksOf([...commits], 256)) {
    const found = (await findLinks(batch.map(key.commit))).reverse();
    for (const [commit, group] of groupBy(found, ({ record }) => record.commit)) {
      const sentAlready = group.flatMap(({ record, row }) => (row.ref === live ? record : []));
      for (const { record, row, origin } of group) {
        if (row.ref === live || (origin && row.ref !== tracking)) continue;
        const link = withSharedEntries(record, (id) => goingIds.has(id) || remoteHas(key.id(id)));
        // With no entries, a link still leads from a rewritten commit to those saved at it.
        const leads = goingHeads.has(commit) || remoteHas(key.commit(commit));
        if (namedBy(link).length === 0 && !leads && !joinsOthers(link)) continue;
        const known = new Set(sentAlready.flatMap(factsOf));
        if (factsOf(link).every((fact) => known.has(fact))) continue;
        const taken = sentAlready.some(({ id }) => id === link.id);
        const copy = taken ? { ...link, id: derivedId(link.id, ...factsOf(link)) } : link;
        sentAlready.push(copy);
        planned.push(copy);
      }
    }
  }
  return planned;
}

function withSharedEntries(link: Link, isShared: (id: string) => boolean): Link {
  const combined = link.combined?.map((part) => ({
    ...part,
    entries: part.entries.filter(isShared),
  }));
  return { ...link, entries: link.entries.filter(isShared), ...(combined && { combined }) };
}

/** What a link says about its commit, in pieces that can be compared. */
function factsOf(link: Link): string[] {
  const parts = [{ ...link, base: "", commits: [] }, ...(link.combined ?? [])];
  return unique(
    parts.flatMap(({ base, entries, patchIds = [], commits = [] }) =>
      ["", ...entries, ...patchIds, ...commits].map((fact) => `${base} ${fact}`),
    ),
  );
}
