import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { mergeRecords } from "../../log/merge.js";
import { cannot } from "../../support/errors.js";
import { groupBy, unique } from "../../support/lists.js";
import { plural } from "../../support/text.js";
import type { ArrivedFiles } from "../share/files/receive.js";
import { planFolder } from "./folder.js";
import type { Candidate, ImportOptions, Job, PassedOver, Planned, Taken } from "./plan.js";
import { readerOf } from "./readers.js";
import { isScratchFolder, planScratch } from "./scratch.js";
import { openSource } from "./source.js";
import { isStore, planStore } from "./store.js";
import { sumUnderstood, type Understood } from "./understood.js";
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
  /** What the added entries took from hand-kept notes. */
  understood?: Understood;
  /** The uncommitted files that came in a bundle. */
  files?: ArrivedFiles[];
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
    const plans: Planned[] = [];
    for (const path of unique(paths)) {
      for (const planned of await planPath(job, path)) plans.push(planned);
    }
    const dryRun = options.dryRun ?? false;
    const candidates = plans.flatMap(({ plan }) => plan.candidates);
    const fresh = new Set((await mergeRecords(repo, candidates, { dryRun })).added);
    const sources: ImportedSource[] = [];
    for (const planned of plans) sources.push(await account(job, planned, fresh));
    const total = (name: "added" | "present"): number =>
      sources.reduce((sum, source) => sum + source[name], 0);
    return { dryRun, added: total("added"), present: total("present"), sources };
  });
}

async function planPath(job: Job, name: string): Promise<Planned[]> {
  const path = resolve(job.repo.layout.cwd, name);
  if (name !== "-" && isFolder(path, name)) {
    const label = `'${name}'`;
    if (!isStore(path)) return planFolder(job, name);
    return [{ name, label, plan: await planStore(job, { path, label }) }];
  }
  const source = openSource(job, name);
  const plan = isScratchFolder(source.path)
    ? await planScratch(job, source)
    : await (await readerOf(source))?.plan(job, source);
  return [{ ...source, plan: plan ?? { format: "unknown", candidates: [], passedOver: [] } }];
}

function isFolder(path: string, name: string): boolean {
  try {
    // An empty name, as from an unset variable, must not stand for the whole current folder.
    return statSync(name && path).isDirectory();
  } catch (error) {
    throw cannot(`read '${name}'`, error);
  }
}

/** An entry that two sources hold counts for the first. */
async function account(
  job: Job,
  { name, label, plan }: Planned,
  fresh: Set<string>,
): Promise<ImportedSource> {
  const added = plan.candidates.filter(({ id }) => fresh.delete(id));
  warnOfCaveats(job, label, added);
  const files = await plan.finish?.(added.map(({ id }) => id));
  return {
    ...(files?.length && { files }),
    path: name,
    format: plan.format,
    added: added.length,
    present: plan.candidates.length - added.length + (plan.present ?? 0),
    taken: added.flatMap(({ taken }) => taken ?? []),
    understood: sumUnderstood(added.flatMap(({ understood }) => understood ?? [])),
    passedOver: plan.passedOver.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)),
  };
}

function warnOfCaveats({ repo }: Job, label: string, added: Candidate[]): void {
  for (const [phrase, group] of groupBy(added, ({ caveat }) => caveat?.phrase)) {
    if (phrase === undefined) continue;
    const count = plural(group.length, "checkpoint");
    repo.reporter.warn(`${count} from ${label} ${phrase}`, group[0]?.caveat?.hint);
  }
}
