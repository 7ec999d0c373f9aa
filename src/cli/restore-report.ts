import type { Written } from "../actions/restore/carry-out.js";
import { describePath } from "../entry/describe.js";
import { styled, type Output } from "./output.js";

const STYLES = { restored: "green", deleted: "yellow", unchanged: "dim", skipped: "red" } as const;
const WOULD = { restored: "restore", deleted: "delete", unchanged: "leave", skipped: "skip" };
const MAX_ALIKE = 10;

export const undoLine = (undo: string): string => `To undo this: git checkpoint restore ${undo}`;

/** Names every file that is written or removed, and the first few that are left for each reason. */
export function printFiles(out: Output, { files, dryRun }: Written): void {
  const left = new Map<string, number>();
  for (const { path, action, note } of files) {
    if (action === "unchanged" && !note) continue;
    if (note && (action === "unchanged" || action === "skipped")) {
      left.set(note, (left.get(note) ?? 0) + 1);
      if ((left.get(note) ?? 0) > MAX_ALIKE) continue;
    }
    const word = dryRun ? `would ${WOULD[action]}`.padEnd(13) : action.padEnd(9);
    out.line("  ", styled(STYLES[action], word), ` ${describePath(path)}`, note ? `: ${note}` : "");
  }
  for (const [note, count] of left) {
    if (count > MAX_ALIKE) out.line(`  and ${count - MAX_ALIKE} more that --json names: ${note}`);
  }
}
