import type { Entry } from "../../entry/schema.js";
import { recordEntry } from "../../record/record.js";
import { cannot, UserError } from "../../support/errors.js";
import { observe } from "../../worktree/observe.js";
import type { Present } from "../../worktree/present.js";
import { blobOrNull, dirtyFiles } from "../../worktree/rescue/dirty.js";
import { keepList } from "../../worktree/rescue/manifest.js";
import { BEFORE_RESTORE } from "../../worktree/rescue/rescued.js";
import { rescueSettings } from "../../worktree/rescue/settings.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import type { Step } from "./plan.js";

/** Refuses to overwrite uncommitted content that the user's settings forbid us to keep. */
export function checkKeepable({ repo, status }: Present, steps: readonly Step[]): void {
  const { capture, days, maxFileSize } = rescueSettings(repo);
  const dirty = dirtyFiles(status.items);
  for (const { name, current, head } of steps) {
    const isCommitted = head !== null && !dirty.has(name);
    if (!current || isCommitted || (capture && current.content.length <= maxFileSize)) continue;
    const [cause, setting] = capture
      ? ["it is past the cap", `checkpoint.rescueMaxFileSize=${current.content.length}`]
      : ["capture is turned off", `checkpoint.${days ? "captureWorktree=true" : "rescueDays=1"}`];
    throw new UserError(`cannot checkpoint '${pathOf(name)}' before overwriting it: ${cause}`, {
      hint: `move it away, or run 'git -c ${setting} checkpoint restore …'; nothing was restored`,
    });
  }
}

/** Checkpoints exactly the paths that a restore will touch, absent ones too, so as to undo it. */
export async function safeguard(
  { repo }: Present,
  source: Entry,
  steps: readonly Step[],
): Promise<Entry> {
  try {
    const store = new RescueStore(repo);
    const files = steps.map(({ name, current, head }) => ({
      name,
      work: current && current.version,
      base: blobOrNull(head),
    }));
    const keeping = keepList(store, async () => {
      for (const { current } of steps) {
        // This is about to be the only copy, and an older one may have been damaged.
        if (current) store.replace(current.version.oid, current.content);
        await store.flushIfFull();
      }
      return files;
    });
    const [observation, manifest] = await Promise.all([observe(repo), keeping]);
    const content = {
      title: `Before restoring ${source.id}`,
      titleInferred: true,
      automatic: BEFORE_RESTORE,
      private: true,
      rescue: { manifest, files: files.length },
    };
    return (await recordEntry(repo, content, { observation })) as Entry;
  } catch (error) {
    const { message, hint } = cannot("write to the rescue store", error);
    throw new UserError(`nothing was restored, as it could not have been undone: ${message}`, {
      hint,
      cause: error,
    });
  }
}
