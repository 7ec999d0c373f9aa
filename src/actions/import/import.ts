import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Repository } from "../../git/repository.js";
import { mergeRecords } from "../../log/merge.js";
import { cannot } from "../../support/errors.js";
import { counted, unique, type Counted } from "../../support/lists.js";
import { plural } from "../../support/text.js";
import { withWorkspace } from "../../support/workspace.js";
import type { ArrivedFiles } from "../share/files/receive.js";
import { planFolder } from "./folder.js";
import type { Candidate, Caveat, ImportOptions, Job, PassedOver, Planned, Taken } from "./plan.js";
import { readerOf } from "./readers.js";
import { isScratchFolder, planScratch } from "./scratch.js";
import { openSource } from "./source.js";
import { isStore, planStore } from "./store.js";
import { sumUnderstood, type Understood } from "./understood.js";

export interface ImportedSource<Entries = Taken[]> {
  path: string;
  format: string;
  /** How many records were added, or in a dry run would be. */
  added: number;
  /** How many the log already had, or had forgotten. */
  present: number;
  /** The entries added. Empty for a bundle, whose records are copied unread. */
  taken: Entries;
  passedOver: PassedOver[];
  /** What the added entries took from hand-kept notes. */
  understood?: Understood;
  /** The uncommitted files that came in a bundle. */
  files?: ArrivedFiles[];
}

export interface ImportResult<Entries = Taken[]> {
  dryRun: boolean;
  added: number;
  present: number;
  sources: ImportedSource<Entries>[];
}

/** Adds what some files and folders hold to the log. If one is bad, nothing is written. */
export function importPaths(
  repo: Repository,
  paths: readonly string[],
  options: ImportOptions = {},
): Promise<ImportResult> {
  return withImport(repo, paths, options, (result) => ({
    ...result,
    sources: result.sources.map((source) => ({ ...source, taken: [...source.taken] })),
  }));
}

/** The same, for any number of entries: they are listed from disk, for as long as `report` runs. */
export function withImport<Report>(
  repo: Repository,
  paths: readonly string[],
  options: ImportOptions,
  report: (result: ImportResult<Counted<Taken>>) => Report,
): Promise<Report> {
  return withWorkspace(async (workspace) => {
    const job = { repo, options, workspace };
    const plans: Planned[] = [];
    for (const path of unique(paths)) {
      for (const planned of await planPath(job, path)) plans.push(planned);
    }
    const dryRun = options.dryRun ?? false;
    const length = plans.reduce((sum, { plan }) => sum + plan.candidates.length, 0);
    const all = counted(length, function* () {
      for (const { plan } of plans) yield* plan.candidates;
    });
    const merged = await mergeRecords(repo, all, { dryRun });
    const sources: ImportedSource<Counted<Taken>>[] = [];
    let next = 0;
    for (const planned of plans) {
      const first = next;
      sources.push(await account(job, planned, (place) => merged.wasAdded(first + place)));
      next += planned.plan.candidates.length;
    }
    const present = sources.reduce((sum, source) => sum + source.present, 0);
    return report({ dryRun, added: merged.added, present, sources });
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
  { repo }: Job,
  { name, label, plan }: Planned,
  wasAdded: (place: number) => boolean,
): Promise<ImportedSource<Counted<Taken>>> {
  function* added(): Generator<Candidate> {
    let place = 0;
    for (const candidate of plan.candidates) if (wasAdded(place++)) yield candidate;
  }
  const counts = { added: 0, taken: 0 };
  const caveats = new Map<string, Caveat & { count: number }>();
  const understood: Understood[] = [];
  for (const { taken, caveat, understood: own } of added()) {
    counts.added++;
    if (taken) counts.taken++;
    if (own) understood.push(own);
    if (!caveat) continue;
    const tally = caveats.get(caveat.phrase) ?? { ...caveat, count: 0 };
    caveats.set(caveat.phrase, { ...tally, count: tally.count + 1 });
  }
  for (const { phrase, hint, count } of caveats.values())
    repo.reporter.warn(`${plural(count, "checkpoint")} from ${label} ${phrase}`, hint);
  const files = await plan.finish?.(Array.from(added(), ({ id }) => id));
  return {
    ...(files?.length && { files }),
    path: name,
    format: plan.format,
    added: counts.added,
    present: plan.candidates.length - counts.added + (plan.present ?? 0),
    taken: counted(counts.taken, function* () {
      for (const { taken } of added()) if (taken) yield taken;
    }),
    understood: sumUnderstood(understood),
    passedOver: plan.passedOver.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)),
  };
}
