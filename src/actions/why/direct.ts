import type { Entry, Link } from "../../entry/schema.js";
import type { Commit } from "../../git/commits.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import type { Stored } from "../../log/replay.js";
import { findLinks } from "../../threads/links.js";
import { checkpointsOn, entriesOf, looksBack, workOf } from "./relations.js";
import { agentOf } from "./writers.js";

/** What the logs say of one commit, by its hash. */
export interface Direct {
  links: Stored<Link>[];
  /** The checkpoints that the links name. */
  linked: Entry[];
  /** The checkpoints that its author saved just after it. */
  following: Entry[];
}

export async function directlyBehind(log: Log, commit: Commit): Promise<Direct> {
  const [links, onTop] = await Promise.all([
    findLinks(log, { keys: [key.commit(commit.oid)] }),
    checkpointsOn(log, commit.oid, commit.emails),
  ]);
  const linked = await Promise.all(links.map((link) => entriesOf(log, link, link.record.entries)));
  const writers = linked.flat().flatMap((entry) => agentOf(entry) ?? []);
  // Another agent's untracked files show that it is working on something else.
  const isOtherWork = (entry: Entry): boolean => {
    const agent = agentOf(entry);
    if (agent === undefined || writers.length === 0 || writers.includes(agent)) return false;
    return workOf(log.repo, entry).length > 0;
  };
  const related = onTop.filter((entry) => !isOtherWork(entry));
  return { links, linked: linked.flat(), following: await lookingBack(log, commit, related) };
}

/** Of the checkpoints saved on top of a commit, keeps those that are about it. */
export async function lookingBack(
  log: Log,
  { oid, committed }: Pick<Commit, "oid" | "committed">,
  onTop: Entry[],
): Promise<Entry[]> {
  if (onTop.length === 0) return [];
  const made = await log.first({ keys: [key.kind("commit"), key.commit(oid)] });
  const verdicts = await Promise.all(
    onTop.map(async (entry) => {
      if (!(await looksBack(log, entry, committed))) return false;
      // A checkpoint on a branch that starts here is about that branch.
      if (made) return made.git?.branch === entry.git?.branch;
      const links = await findLinks(log, { anyOf: [key.target(entry.id), key.commit(oid)] });
      return links.length === 0 || links.some(({ record }) => record.commit === oid);
    }),
  );
  return onTop.filter((_, at) => verdicts[at]);
}
