import { updateSession } from "../../agents/sessions.js";
import { clearSpool, spools } from "../../agents/spool.js";
import type { Stranded } from "../../agents/stranded.js";
import { parseInput } from "../../entry/input.js";
import { renderedFiles } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";
import { recordEntry } from "../../record/record.js";
import { errorText } from "../../support/errors.js";

/** Gives each agent session an entry of its own, since it may still be running. Never throws. */
export async function recordStranded(repo: Repository, all: readonly Stranded[]): Promise<void> {
  try {
    for (const session of all) {
      await recordLastWork(repo, session);
      updateSession(repo, session, { savedAt: Date.now() });
    }
  } catch (error) {
    repo.reporter.warn(`cannot save an earlier session's last work: ${errorText(error)}`);
  }
}

async function recordLastWork(repo: Repository, session: Stranded): Promise<void> {
  const { automaticDraft, RECOVERED, saysSomethingNew } = await import("./automatic-draft.js");
  const spool = spools.read(repo, session.sessionId);
  const draft = await automaticDraft(repo, RECOVERED, session, session, spool);
  if (!draft || (!spool && !draft.input.activity)) return;
  await recordEntry(repo, parseInput(draft.input, "the entry"), {
    response: draft.response,
    keepWork: { except: renderedFiles(repo) },
    condition: saysSomethingNew,
  });
  if (spool) clearSpool(repo, spool);
}
