import type { Entry } from "../../../entry/schema.js";
import type { Log } from "../../../log/log.js";
import { readManifest } from "../../../worktree/rescue/manifest.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import type { FileDrift } from "../drift/verdict.js";
import type { Offer } from "../drift/offers.js";
import { ageOf, command, listPaths, nameOf, type Line } from "./words.js";

/** A bundle puts its checkpoints in the user's own log, whoever wrote them. */
const isUsers = (log: Log, entry: Entry): boolean =>
  entry.sharedBy ? log.isOwn(entry) : entry.author.email === log.repo.author().email;

/** Offers the files that came from another clone and are not on disk as they came. */
export function offerLine(log: Log, { entry, files, missingBase }: Offer, isChosen: boolean): Line {
  const waiting = files.filter(
    ({ restorable, state, stash }) =>
      restorable && !stash && (state === "lost" || state === "changed"),
  );
  if (waiting.length === 0) return undefined;
  const pathsOf = (group: FileDrift[]): string => listPaths(group.map(({ path }) => path));
  const differing = waiting.filter(({ state }) => state === "changed");
  const from = isUsers(log, entry) ? "your other clone" : nameOf(entry);
  const source = isChosen ? "" : ` with checkpoint ${entry.id} (${ageOf(entry)})`;
  const first = missingBase?.commands.map((line) => `\`${line}\``).join(", then ");
  return [
    `Uncommitted files came from ${from}${source}, and are not applied: ${pathsOf(waiting)}.`,
    first && `They build on commit ${missingBase?.commit}, which HEAD lacks. First: ${first}`,
    `Read them: ${command(`diff ${entry.id}`)}`,
    `Apply them: ${command(`restore ${entry.id}`)}`,
    differing.length > 0 &&
      `Changed here too: ${pathsOf(differing)}. It merges commits, but replaces uncommitted edits.`,
  ]
    .filter(Boolean)
    .join("\n  ");
}

const pathsThatCame = ({ repo }: Log, entry: Entry): string[] =>
  readManifest(new RescueStore(repo), entry)?.map(({ name }) => pathOf(name)) ?? [];

/** For a branch that is not checked out, so that no file could be compared. */
export function cameLine(log: Log, entry: Entry): Line {
  const paths = pathsThatCame(log, entry);
  return (
    paths.length > 0 &&
    `Uncommitted files came with it: ${listPaths(paths)}. On its branch, ${command(`restore ${entry.id}`)} applies them.`
  );
}

/** Names what was uncommitted in the other clone and is not here. */
export function stayedLine(log: Log, entry: Entry): Line {
  const came = new Set(pathsThatCame(log, entry));
  const changes = entry.kind === "snapshot" ? (entry.git?.changes ?? []) : [];
  const paths = changes.map(({ path }) => path).filter((path) => !came.has(path));
  if (paths.length === 0) return undefined;
  const isOwn = isUsers(log, entry);
  const [verb, how] = entry.sharedBy ? ["shared", "push"] : ["exported", "export <file>"];
  const opening = `Uncommitted in ${isOwn ? "your other" : "their"} clone, and not ${verb}: ${listPaths(paths)}.`;
  return came.size > 0 ? opening : `${opening} ${command(`${how} --with-files`)} there sends them.`;
}
