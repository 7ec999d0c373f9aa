import { currentAgent } from "../../agents/current.js";
import type { Entry, EntryInput } from "../../entry/schema.js";
import { validate } from "../../entry/validate.js";
import { composeSavepoint, savepointDraftSchema } from "../../formats/savepoints/compose.js";
import type { SavepointDraft } from "../../formats/savepoints/compose.js";
import { contentOf, savepointId } from "../../formats/savepoints/entry.js";
import { renderSavepoint, type Savepoint } from "../../formats/savepoints/savepoint.js";
import type { Repository } from "../../git/repository.js";
import { projectName } from "../../git/worktrees.js";
import { recordEntry } from "../../record/record.js";
import { createRedactor } from "../../redaction/redactor.js";
import { defined } from "../../support/json.js";
import { localTimestamp } from "../../support/time.js";

export interface DropOptions {
  /** Makes the tag and leaves the log alone. */
  printOnly?: boolean;
  private?: boolean;
}

export interface DroppedSavepoint {
  savepoint: Savepoint;
  tag: string;
  /** Null with `printOnly`. */
  entry: Entry | null;
}

/** Makes a savepoint's tag and appends it to the log. It keeps no copy of the uncommitted files. */
export async function dropSavepoint(
  repo: Repository,
  draft: SavepointDraft,
  options: DropOptions = {},
): Promise<DroppedSavepoint> {
  const given = validate(savepointDraftSchema, defined(draft), "the savepoint");
  const now = new Date();
  const mask = (text: string): string =>
    createRedactor(repo)
      .text(text)
      .replace(/\[redacted:[^\]]{0,80}\]/g, " ");
  const savepoint = composeSavepoint({ project: projectName(repo), ...given }, now, mask);
  const tag = renderSavepoint(savepoint);
  if (options.printOnly) return { savepoint, tag, entry: null };
  const content: EntryInput = {
    ...contentOf(savepoint),
    id: savepointId(savepoint, repo.author()),
    kind: "savepoint",
    createdAt: localTimestamp(now),
    agent: currentAgent(repo),
    private: options.private || undefined,
  };
  let repeated: Entry | undefined;
  const added = await recordEntry(repo, content, {
    condition: async ({ id }, log) => {
      repeated = await log.get(id);
      return !repeated;
    },
  });
  return { savepoint, tag, entry: added ?? repeated ?? null };
}
