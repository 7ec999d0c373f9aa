import { isEmptyPurge, type PurgePlan, type PurgeResult } from "../actions/forget/purge.js";
import { oneLine, plural } from "../support/text.js";
import { styled, type Output } from "./output.js";

const MAX_NAMED = 10;

/** No title is printed, since it may be where the secret is. */
export function describePurge({ ids, damaged, rescuedFiles, spools }: PurgePlan): string {
  const named = ids.slice(0, MAX_NAMED).join(", ") + (ids.length > MAX_NAMED ? ", …" : "");
  const parts = [
    ids.length && `${plural(ids.length, "checkpoint")} (${named})`,
    damaged && plural(damaged, "damaged record"),
    rescuedFiles && plural(rescuedFiles, "rescued file"),
    spools && plural(spools, "spooled response"),
  ];
  return parts.filter(Boolean).join(", ");
}

export function printPurge(out: Output, result: PurgeResult): void {
  const list = (heading: string, items: string[]): void => {
    if (items.length > 0) out.line(heading);
    for (const item of items) out.line(`  ${oneLine(item)}`);
  };
  const erased = !isEmptyPurge(result);
  out.line(
    erased
      ? `Purged ${describePurge(result)}`
      : "No checkpoint, rescued file or spool of yours holds that text",
  );
  // A hand edit would make the next render a conflict.
  if (result.inConversations)
    list("If you rendered conversations, rewrite their files first:", [
      "git checkpoint render conversations",
    ]);
  list("These rendered files still hold the text; edit or delete them:", result.renderedFiles);
  list(
    "These checkpoints hold it too, and only their authors can purge them:",
    result.teammates.map(({ id, author }) => `${id} by ${author}`),
  );
  if (!erased) return;
  if (result.rescuedFilesKept > 0) {
    out.line(
      `Other checkpoints keep ${plural(result.rescuedFilesKept, "rescued file")} that it had; use --matching to erase those`,
    );
  }
  const pushes = result.remotes.map(
    (name) => `git checkpoint push ${name.startsWith("url-") ? "<URL>" : name}`,
  );
  list("A remote has a copy until you run this, and teammates until they then pull:", pushes);
  list("These refs keep the old history; delete them:", result.heldByRefs);
  if (result.unreachableObjects) {
    out.line("Unreachable objects in this repository still hold the text. To delete them now:");
    out.line("  ", styled("bold", "git gc --prune=now"));
    out.line(
      "That deletes every unreachable object, dropped stashes too, and can corrupt the repository",
    );
    out.line("if anything else writes to it meanwhile.");
  } else out.line("This purge left no unreachable objects.");
  out.line(
    "It cannot recall backups, exports, commits, other clones, forks, what a host retains, or",
  );
  out.line("what someone has read. If this was a secret, revoke it.");
}
