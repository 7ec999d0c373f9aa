import type { Repository } from "../git/repository.js";
import { mergeRecords } from "../log/merge.js";
import { groupBy } from "../support/lists.js";
import { plural } from "../support/text.js";
import { isBundle, planBundle } from "./bundle.js";
import { planJsonl } from "./jsonl.js";
import type { Candidate, ImportOptions, Job, PassedOver, Plan, Source, Taken } from "./plan.js";
import { openSource } from "./source.js";
import { withWorkspace } from "./workspace.js";

export interface ImportedSource {
  path: string;
  format: string;
  /** How many records were added, or in a dry run would be. */
  added: number;
  /** How many the log already had, or had forgotten. */
  present: number;
  /** The entries added. Empty for a bundle, whose records are copied unread. */
  taken: Taken[];
  passedOver: PassedOver[];
}

export interface ImportResult {
  dryRun: boolean;
  added: number;
  present: number;
  sources: ImportedSource[];
}

/** Adds what some files and folders hold to the log. If one is bad, nothing is written. */
export function importPaths(
  repo: Repository,
  paths: readonly string[],
  options: ImportOptions = {},
): Promise<ImportResult> {
  return withWorkspace(async (workspace) => {
    const job = { repo, options, workspace };
    const plans: [Source, Plan][] = [];
    for (const path of paths) {
      const source = openSource(job, path);
      plans.push([source, await (isBundle(source) ? planBundle : planJsonl)(job, source)]);
    }
    const dryRun = options.dryRun ?? false;
    const candidates = plans.flatMap(([, plan]) => plan.candidates);
    const fresh = new Set((await mergeRecords(repo, candidates, { dryRun })).added);
    const sources = plans.map(([source, plan]) => account(job, source, plan, fresh));
    const total = (name: "added" | "present"): number =>
      sources.reduce((sum, source) => sum + source[name], 0);
    return { dryRun, added: total("added"), present: total("present"), sources };
  });
}

/** An entry that two sources hold counts for the first. */
function account(job: Job, source: Source, plan: Plan, fresh: Set<string>): ImportedSource {
  const added = plan.candidates.filter(({ id }) => fresh.delete(id));
  warnOfCaveats(job, source, added);
  return {
    path: source.name,
    format: plan.format,
    added: added.length,
    present: plan.candidates.length - added.length + (plan.present ?? 0),
    taken: added.flatMap(({ taken }) => taken ?? []),
    passedOver: plan.passedOver,
  };
}

function warnOfCaveats({ repo }: Job, { label }: Source, added: Candidate[]): void {
  for (const [phrase, group] of groupBy(added, ({ caveat }) => caveat?.phrase)) {
    if (phrase === undefined) continue;
    const count = plural(group.length, "checkpoint");
    repo.reporter.warn(`${count} from ${label} ${phrase}`, group[0]?.caveat?.hint);
  }
}
