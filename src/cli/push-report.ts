import type { RemovedFiles } from "../actions/share/files/send.js";
import type { PushResult } from "../actions/share/push.js";
import { isEntry } from "../entry/schema.js";
import { groupBy } from "../support/lists.js";
import { plural } from "../support/text.js";
import { describeFiles, printFiles } from "./files-report.js";
import type { Output } from "./output.js";

function describeCounts(counts: [count: number, noun: string, nouns?: string][]): string {
  return counts
    .flatMap(([count, ...nouns]) => (count > 0 ? plural(count, ...nouns) : []))
    .join(", ");
}

/** `2 checkpoints, 1 link`. Empty when there is nothing. */
export function describeSent({ sent }: PushResult): string {
  const byKind = groupBy(sent, ({ record }): string =>
    isEntry(record) ? "checkpoint" : record.kind,
  );
  const kinds = ["checkpoint", "amendment", "tombstone", "link"];
  return describeCounts(kinds.map((kind) => [byKind.get(kind)?.length ?? 0, kind]));
}

/** What a push did, or in a dry run would. After a summary, nothing is listed twice. */
export function printPush(out: Output, result: PushResult, afterSummary = false): void {
  const { remote, ref, dryRun, purged, files, filesRemoved } = result;
  const verb = dryRun ? "Would push" : "Pushed";
  const what = describeSent(result);
  if (what) out.line(`${verb} ${what} to ${remote} (${ref})`);
  else if (purged.length + filesRemoved.length === 0 && !files?.sent.length)
    out.line(`Nothing new to push to ${remote}`);
  if (!afterSummary) printOmissions(out, result);
  if (files?.sent.length)
    out.line(`${verb} ${describeFiles(files)} to ${remote}${afterSummary ? "" : ":"}`);
  if (files && !afterSummary) printFiles(out, files);
  printRemovals(out, result);
}

/** What was redacted from the checkpoints, and what does not go at all. */
export function printOmissions(out: Output, { sent, leftBehind, uncommitted }: PushResult): void {
  const redactions = sent.flatMap((outgoing) => outgoing.redactions);
  const kinds = groupBy(redactions, ({ kind }) => kind);
  if (kinds.size > 0)
    out.line(`Redacted: ${[...kinds].map(([kind, { length }]) => `${length} ${kind}`).join(", ")}`);
  const left = describeCounts([
    [leftBehind.private, "private checkpoint"],
    [leftBehind.bare, "with only git state", "with only git state"],
    [leftBehind.foreign, "by another author", "by other authors"],
    [leftBehind.responses, "response"],
  ]);
  if (left) out.line(`Left behind: ${left}`);
  if (uncommitted === 0) return;
  const stay = plural(uncommitted, "uncommitted file stays", "uncommitted files stay");
  out.line(`${stay} behind; 'git checkpoint push --with-files' sends a checkpoint's files`);
}

const REASONS: Record<RemovedFiles["reason"], string> = {
  replaced: "replaced",
  expired: "expired",
  withdrawn: "forgotten, purged or made private",
};

export function printRemovals(out: Output, result: PushResult): void {
  const { remote, ref, dryRun, sent, purged, filesRemoved } = result;
  for (const { checkpoint, reason } of filesRemoved) {
    const verb = dryRun ? "Would remove" : "Removed";
    out.line(`${verb} the files of ${checkpoint} from ${remote} (${REASONS[reason]})`);
  }
  for (const { record } of sent) {
    if (record.kind !== "amendment" || !record.changes.private) continue;
    out.line(
      `${record.target} is now private and hidden from teammates, but stays in the remote's history unless you purge it`,
    );
  }
  if (purged.length === 0) return;
  out.line(
    `${dryRun ? "Would rewrite" : "Rewrote"} ${ref} on ${remote} without ${purged.join(", ")}`,
  );
  out.line("The remote and this clone keep the old objects, unreachable, until each prunes them");
}

/** For `--json`: each record whole, with its response as text. */
export function pushAsJson({ sent, ...rest }: PushResult): unknown {
  return { ...rest, sent: sent.map((each) => ({ ...each, response: each.response?.toString() })) };
}
