import { errorText } from "../../support/errors.js";
import { blobOrNull } from "../../worktree/rescue/dirty.js";
import { Filters } from "../../worktree/rescue/filters.js";
import { rescueSettings, type RescueSettings } from "../../worktree/rescue/settings.js";
import { CurrentFiles, type CurrentFile } from "../restore/current.js";
import { withoutObstructed } from "../restore/obstacles.js";
import { isWriting, skip, type Step } from "../restore/step.js";
import { isChangedByCommits, leave, survey, unreadStep } from "./survey.js";
import type { Candidate, Ends } from "./survey.js";
import { loadTargets, type Target } from "./targets.js";

export interface RewindPlan {
  /** In the order of their names. */
  steps: Step[];
  /** Those that undo what a commit has done since. */
  undoingCommits: Step[];
}

const NO_ROOM = "the undo checkpoint has no room for it in checkpoint.rescueMaxSize";
const UNLISTED =
  "it is older than the checkpoint, which has no copy; it may have been ignored, or moved here";

/** Decides everything before anything is written. */
export async function planRewind(ends: Ends, names: readonly string[]): Promise<RewindPlan> {
  const { present } = ends;
  const onDisk = new CurrentFiles(present, names);
  const { settled, candidates } = await survey(ends, onDisk, names);
  const filters = new Filters(
    present.repo,
    candidates.map(({ name }) => name),
  );
  const planner = new Planner(ends, onDisk, await loadTargets(ends, candidates, filters));
  // The smallest go first, so that a few large files cannot use up the undo checkpoint's room.
  candidates.sort((a, b) => (a.stat?.size ?? 0) - (b.stat?.size ?? 0));
  const planned: Step[] = [];
  for (const candidate of candidates) planned.push(await planner.stepFor(candidate));
  const steps = await withoutObstructed(present, planner.sparingOlderFiles(planned));
  const undoingCommits: Step[] = [];
  for (const step of steps.filter(isWriting)) {
    const { name, target = null, head } = step;
    if (!isChangedByCommits(ends, name)) continue;
    if (!(await filters.isStoredAs(name, target, [head]))) undoingCommits.push(step);
  }
  return {
    steps: [...settled, ...steps].sort(byName),
    undoingCommits: undoingCommits.sort(byName),
  };
}

const byName = (a: Step, b: Step): number => (a.name < b.name ? -1 : 1);

class Planner {
  private readonly settings: RescueSettings;
  /** How much more uncommitted content the undo checkpoint may keep. */
  private room: number;

  constructor(
    private readonly ends: Ends,
    private readonly onDisk: CurrentFiles,
    private readonly targetOf: (candidate: Candidate) => Promise<Target>,
  ) {
    this.settings = rescueSettings(ends.present.repo);
    this.room = this.settings.maxSize;
  }

  async stepFor(candidate: Candidate): Promise<Step> {
    try {
      return await this.decide(candidate);
    } catch (error) {
      // One unreadable file must not cost the others.
      return unreadStep(candidate.name, skip(errorText(error)));
    }
  }

  /**
   * An older file whose content the checkpoint lacks is not the turn's work, and may be the only copy.
   * It was moved here, as by `mv .env env.bak`, or hidden by rules that no checkpoint records, such as
   * those in `.git/info/exclude`.
   */
  sparingOlderFiles(steps: Step[]): Step[] {
    const { saved } = this.ends;
    const keptIds = [...saved.kept.values()].map(({ work }) => work?.oid);
    const committedIds = Array.from(saved.committed.values(), ({ oid }) => oid);
    const known = new Set([
      ...keptIds,
      ...committedIds,
      ...steps.map(({ target }) => target?.version.oid),
    ]);
    return steps.map((step) => {
      const { name, action, current } = step;
      const stat =
        action === "delete" && saved.at(name).was === "unlisted" && this.onDisk.stat(name);
      const isOnlyCopy = stat && saved.existed(stat) && !known.has(current?.version.oid);
      return isOnlyCopy && !isChangedByCommits(this.ends, name)
        ? { ...step, ...leave(UNLISTED) }
        : step;
    });
  }

  private async decide(candidate: Candidate): Promise<Step> {
    const { name, past, stat, protection } = candidate;
    const { onDisk } = this;
    const head = blobOrNull(this.ends.atHead.get(name));
    const saved = past.was === "unlisted" ? null : past.version;
    if (!saved && !stat) return unreadStep(name, leave());
    if (protection && past.was !== "kept") return unreadStep(name, leave(protection));
    const cost = stat && !onDisk.isCommitted(name, head) ? stat.size : 0;
    // There may be tens of thousands of new files, and those that do not fit are not read.
    const isPastRoom = cost > this.room && cost <= this.settings.maxFileSize;
    if (!saved && isPastRoom) return unreadStep(name, skip(NO_ROOM));
    // A kept file that is still in place needs no copy, which may have expired.
    const checkedOut = past.was === "committed" ? await this.targetOf(candidate) : undefined;
    if (typeof checkedOut === "string") return unreadStep(name, skip(checkedOut));
    const wanted = checkedOut?.version ?? (past.was === "kept" ? past.version : null);
    const current = onDisk.read(name, head, wanted?.size);
    if (onDisk.isInPlace(current, wanted)) return unreadStep(name, leave());
    if (protection) return unreadStep(name, leave(protection));
    if (current?.unkeepable) return unreadStep(name, skip(cannotKeep(current.unkeepable)));
    if (cost > this.room) return unreadStep(name, skip(NO_ROOM));
    const target = checkedOut ?? (await this.targetOf(candidate));
    if (typeof target === "string") return unreadStep(name, skip(target));
    this.room -= cost;
    return {
      name,
      current,
      head,
      ...(target ? { action: "write", target } : { action: "delete" }),
    };
  }
}

function cannotKeep({ cause, setting }: NonNullable<CurrentFile["unkeepable"]>): string {
  return `the undo checkpoint cannot keep it, as ${cause}; 'git -c ${setting} checkpoint rewind …' would`;
}
