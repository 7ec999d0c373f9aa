import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { formatBytes, plural } from "../../support/text.js";
import type { Outcome } from "../format.js";
import { writeHistory } from "../history.js";
import { chosenPath, usualPath } from "../target.js";
import { TextFile } from "../text-file.js";
import { updateFile } from "../update.js";
import { FILE, timeline, type TimelineOptions } from "./format.js";
import { gatherTimeline } from "./gather.js";
import { pageOf } from "./html.js";

/** Writes the whole page again, unless the file holds anything that a render did not write. */
export async function renderTimeline(repo: Repository, options: TimelineOptions): Promise<Outcome> {
  if (options.private && options.output === undefined && !options.stdout) {
    throw new UsageError("--private needs --output, since the usual file may be committed", {
      hint: "name a file outside the work tree",
    });
  }
  if (options.limit === 0) throw new UsageError("--limit is 0", { hint: "give 1 or more" });
  const path = chosenPath(repo, FILE, options) ?? usualPath(repo, FILE);
  return updateFile(repo, path, options, async (file, realPath) => {
    if (!options.force && !options.stdout && timeline.userText(file.bytes).trim() !== "") {
      throw new NegativeAnswer(`${fromRoot(repo, path)} holds text that no render wrote`, {
        hint: "name another file with --output, or replace it with --force",
      });
    }
    const data = await gatherTimeline(await openLog(repo), options);
    if (!options.check) for (const notice of data.notices) repo.reporter.warn(asWarning(notice));
    const page = pageOf(data);
    const isSame = file.decode().replaceAll("\r\n", "\n") === page;
    const bytes = Buffer.from(page);
    const counts = [
      `${plural(data.checkpoints.length, "checkpoint")} on ${plural(data.lanes.length, "branch", "branches")}`,
      formatBytes(bytes.length),
    ];
    return {
      replacement: isSame ? undefined : new TextFile(bytes),
      edits: [],
      mode: options.private ? 0o600 : undefined,
      report: { headline: counts.join(", ") },
      // A purge names the rendered files that still hold its text.
      finish: () => writeHistory(repo, "timeline", { path: realPath }),
    };
  });
}

const asWarning = (sentence: string): string =>
  sentence.charAt(0).toLowerCase() + sentence.slice(1, -1);
