import type { Rescue } from "../../entry/fields/resume.js";
import type { Entry } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { errorText, UserError } from "../../support/errors.js";
import type { Observation } from "../observe.js";
import type { RenderedFiles } from "../rendered.js";
import { keepUpStore } from "./upkeep.js";

/** Keeps the uncommitted files, and says what the entry should record about them. Never throws. */
export async function captureWork(
  repo: Repository,
  entry: Pick<Entry, "kind" | "git">,
  seen: Observation,
  rendered: RenderedFiles,
): Promise<Rescue | undefined> {
  if (entry.kind !== "snapshot" || !repo.layout.workTree) return undefined;
  try {
    if (seen.items.length === 0) return undefined;
    const { keepFiles } = await import("./keep.js");
    // Marks follow the entry's list of changes, so a list that the caller gave gets none.
    const listed = entry.git?.changes === seen.git?.changes ? seen.items : [];
    return await keepFiles(repo, seen.items, listed, rendered);
  } catch (error) {
    const hint = error instanceof UserError ? error.hint : undefined;
    repo.reporter.warn(`the uncommitted files were not kept: ${errorText(error)}`, hint);
    return { unavailable: errorText(error) };
  } finally {
    // This comes last, so that what the save reuses has already been refreshed.
    await keepUpStore(repo).catch((error: unknown) =>
      repo.reporter.warn(`cannot compact the rescued files: ${errorText(error)}`),
    );
  }
}
