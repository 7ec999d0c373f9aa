import type { Entry } from "../../../entry/schema.js";
import type { Log } from "../../../log/log.js";
import { readManifest } from "../../../worktree/rescue/manifest.js";
import { RescueStore } from "../../../worktree/rescue/store.js";
import { pathOf } from "../../../worktree/rescue/work-tree.js";
import type { Offer } from "../drift/offers.js";
import { ageOf, command, listPaths, nameOf, type Line } from "./words.js";

/** A bundle puts its checkpoints in the user's own log, whoever wrote them. */
const isUsers = (log: Log, entry: Entry): boolean =>
  entry.sharedBy ? log.isOwn(entry) : entry.author.email === log.repo.author().email;

/** Offers the files that came from another clone and are not on disk as they came. */
export function offerLine(log: Log, { entry, files, missingBase }: Offer, isChosen: boolean): Line {
  const came = files.filter(({ restorable }) => restorable);
  const waiting = came.filter(({ state, stash }) => state === "lost" && !stash);
  const differing = came.filter(({ state }) => state === "changed").map(({ path }) => path);
  const [diff, restore] = [command(`diff ${entry.id}`), command(`restore ${entry.id}`)];
  if (waiting.length === 0) {
    return (
      differing.length > 0 &&
      `Files that came with it and differ here: ${listPaths(differing)}. ${diff} shows what came, and ${restore} applies it, replacing uncommitted edits.`
    );
  }
  const from = isUsers(log, entry) ? "your other clone" : nameOf(entry);
  const source = isChosen ? "" : ` with checkpoint ${entry.id} (${ageOf(entry)})`;
  const first = missingBase?.commands.map((line) => `\`${line}\``).join(", then ");
  return [
    `Uncommitted files came from ${from}${source}, and are not applied: ${listPaths(waiting.map(({ path }) => path))}.`,
    first && `They build on commit ${missingBase?.commit}, which HEAD lacks. First: ${first}`,
    `Read them: ${diff}`,
    `Apply them: ${restore}`,
    differing.length > 0 && `That also changes ${listPaths(differing)}, which changed here too.`,
  ]
    .filter(Boolean)
    .join("\n  ");
}

/** Names what was uncommitted in the other clone and is not here. */
export function stayedLine(log: Log, entry: Entry): Line {
  const files = readManifest(new RescueStore(log.repo), entry) ?? [];
  const came = new Set(files.map(({ name }) => pathOf(name)));
  const changes = entry.kind === "snapshot" ? (entry.git?.changes ?? []) : [];
  const paths = changes.map(({ path }) => path).filter((path) => !came.has(path));
  if (paths.length === 0) return undefined;
  const isOwn = isUsers(log, entry);
  const [verb, how] = entry.sharedBy ? ["shared", "push"] : ["exported", "export <file>"];
  const opening = `Uncommitted in ${isOwn ? "your other" : "their"} clone, and not ${verb}: ${listPaths(paths)}.`;
  return came.size > 0 ? opening : `${opening} ${command(`${how} --with-files`)} there sends them.`;
}
