import type { Entry } from "../../entry/schema.js";
import { recordEntry } from "../../record/record.js";
import { cannot, UserError } from "../../support/errors.js";
import { observe } from "../../worktree/observe.js";
import type { Present } from "../../worktree/present.js";
import { blobOrNull } from "../../worktree/rescue/dirty.js";
import { keepList } from "../../worktree/rescue/manifest.js";
import { BEFORE_RESTORE } from "../../worktree/rescue/rescued.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import { isWriting, type Step } from "./step.js";

/** Refuses to overwrite uncommitted content that the user's settings forbid us to keep. */
export function checkKeepable(steps: readonly Step[]): void {
  for (const { name, current } of steps.filter(isWriting)) {
    if (!current?.unkeepable) continue;
    const { cause, setting } = current.unkeepable;
    throw new UserError(`cannot checkpoint '${pathOf(name)}' before overwriting it: ${cause}`, {
      hint: `move it away, or run 'git -c ${setting} checkpoint restore …'; nothing was restored`,
    });
  }
}

/** Checkpoints exactly the paths that some steps will touch, absent ones too, so as to undo them. */
export async function safeguard(
  { repo }: Present,
  title: string,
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
      title,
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
