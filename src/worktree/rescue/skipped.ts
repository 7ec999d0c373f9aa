import { describePath } from "../../entry/describe.js";
import type { Rescue } from "../../entry/fields/resume.js";
import { groupBy } from "../../support/lists.js";
import { plural } from "../../support/text.js";

/** `video.mp4 (larger than …); vendor/ (5000 files, past …)`. Empty when everything was kept. */
export function describeSkipped({ skipped = [], skippedFiles = 0 }: Rescue): string {
  const groups = [...groupBy(skipped, ({ reason }) => reason)].map(([reason, group]) => {
    const names = group.map(({ path, files }) =>
      files ? `${plural(files, "file")} in ${describePath(path)}` : describePath(path),
    );
    return `${names.join(", ")} (${reason})`;
  });
  const unnamed = skipped.reduce((left, { files = 1 }) => left - files, skippedFiles);
  return [...groups, ...(unnamed > 0 ? [`and ${unnamed} more`] : [])].join("; ");
}
