import type { FilesReport, TravellingFile } from "../actions/share/files/choose.js";
import type { ArrivedFiles } from "../actions/share/files/receive.js";
import { listPaths } from "../actions/resume/brief/words.js";
import { describePath } from "../entry/describe.js";
import { formatBytes, oneLine, plural, truncate } from "../support/text.js";
import { styled, type Output } from "./output.js";

/** `3 uncommitted files of kxqvmzrtwlnopsuy (2.1 KiB)` */
export function describeFiles({ checkpoint, sent }: FilesReport): string {
  const bytes = sent.reduce((total, file) => total + file.bytes, 0);
  return `${plural(sent.length, "uncommitted file")} of ${checkpoint} (${formatBytes(bytes)})`;
}

/** Every file that goes is named, however many there are, since none of them is redacted. */
export function printFiles(out: Output, { sent, withheld }: FilesReport): void {
  for (const file of sent) printFile(out, file);
  if (withheld.length > 0) out.line(`Withheld ${plural(withheld.length, "file")}:`);
  for (const { path, reason } of withheld)
    out.line(`  ${describePath(path)} `, styled("dim", `(${oneLine(reason)})`));
  if (withheld.some(({ canBeNamed }) => canBeNamed))
    out.line("To send one anyway, name it: --with-files -- <path>");
}

function printFile(out: Output, { path, change, despite }: TravellingFile): void {
  const caution = despite ? styled("red", ` (named by you; ${despite})`) : "";
  out.line("  ", styled("green", change.padEnd(9)), describePath(path), caution);
}

/** Says what came with a pull or an import, and how to apply it. */
export function printArrivedFiles(out: Output, arrived: readonly ArrivedFiles[] = []): void {
  for (const { checkpoint, author, branch, paths, first } of arrived) {
    const origin = [author?.name, branch && `on ${branch}`].filter(Boolean).join(", ");
    out.line(
      `${plural(paths.length, "uncommitted file")} with `,
      styled("yellow", checkpoint),
      `${origin && ` (${truncate(oneLine(origin), 100)})`}: ${listPaths(paths)}`,
    );
    if (!author) continue;
    out.line(`  To read: git checkpoint diff ${checkpoint}`);
    out.line(`  To apply: ${[...first, `git checkpoint restore ${checkpoint}`].join(" && ")}`);
  }
}
