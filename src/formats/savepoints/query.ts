import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve, win32 } from "node:path";
import { createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { homeFolder, type Repository } from "../../git/repository.js";
import { key } from "../../log/keys.js";
import { openLog, type Log } from "../../log/log.js";
import { comparable, parseTerms } from "../../log/search/terms.js";
import { UsageError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { foundAt, savepointId, savepointOf } from "./entry.js";
import { loggedSavepoints } from "./logged.js";
import { identityOf, renderSavepoint, type Savepoint } from "./savepoint.js";
import type { Surroundings } from "./surroundings.js";

export const LIST_LIMIT = 20;
export const SEARCH_LIMIT = 10;
const SOURCE_SETTING = "checkpoint.savepointSource";

/** A query word names a project when one of this many newest matches belongs to it. */
const PROJECT_SAMPLE = 100;

export interface SavepointQuery {
  /** Files or folders to look in, besides the log and `checkpoint.savepointSource`. */
  sources?: readonly string[];
  /** Only this project's, in any case. */
  project?: string;
  limit?: number;
}

export interface SavepointHit extends Surroundings {
  /** The entry's id, or the one that importing it would give. */
  id: string;
  createdAt: string;
  savepoint: Savepoint;
  /** The whole tag. */
  tag: string;
  /** Where it was found first: `log`, or a file. */
  source: string;
  /** The other places that hold the same tag. */
  alsoIn: string[];
  /** Present when it is in the log. */
  entry?: Entry;
}

/** Savepoints in the log and the sources, newest first and once each. */
export async function listSavepoints(
  repo: Repository,
  { limit = LIST_LIMIT, project, sources }: SavepointQuery = {},
): Promise<SavepointHit[]> {
  return newest(await openPlaces(repo, sources), [], project, limit);
}

/**
 * The savepoints that hold every word, newest first. A word that names a project keeps only that
 * project's. An id, or six letters or more of one, finds that savepoint.
 */
export async function searchSavepoints(
  repo: Repository,
  query: string,
  { limit = SEARCH_LIMIT, project, sources }: SavepointQuery = {},
): Promise<SavepointHit[]> {
  const terms = parseTerms(/["“].*["”]/s.test(query) ? [query] : query.split(/\s+/));
  if (terms.length === 0) {
    throw new UsageError("there is nothing to search for", { hint: "give a word" });
  }
  const places = await openPlaces(repo, sources);
  const named = await withId(places, terms.join(" "));
  if (named.length > 0) return named.slice(0, limit);
  const sample = await newest(places, terms, project, Math.max(limit, PROJECT_SAMPLE));
  const known = new Set(sample.map(({ savepoint }) => comparable(savepoint.project ?? "")));
  const meant = project ?? [terms.join(" "), ...terms].find((term) => known.has(term));
  return meant === project ? sample.slice(0, limit) : newest(places, terms, meant, limit);
}

interface Places {
  log: Log;
  /** What the sources hold, by identity. */
  found: Map<string, SavepointHit>;
}

async function openPlaces(repo: Repository, given: readonly string[] = []): Promise<Places> {
  const log = await openLog(repo);
  log.records.reportUnreadable();
  const found = new Map<string, SavepointHit>();
  const paths = unique([
    ...given.map((path) => (path === "-" ? path : locate(repo, repo.layout.cwd, path))),
    ...configuredSources(repo),
  ]);
  for (const path of paths) {
    const { savepointsIn, describeSource } = await import("./sources.js");
    for await (const each of savepointsIn(path, repo)) {
      const { savepoint, text: tag, before, after } = each;
      const source = describeSource({ ...each.source, path: shortened(repo, each.source.path) });
      const first = found.get(identityOf(savepoint));
      if (first) addPlace(first, source);
      else {
        const [id, createdAt] = [savepointId(savepoint, repo.author()), foundAt(each)];
        const hit = { id, createdAt, savepoint, tag, source, alsoIn: [], before, after };
        found.set(identityOf(savepoint), hit);
      }
    }
  }
  return { log, found };
}

function addPlace({ source, alsoIn }: SavepointHit, place: string): void {
  if (place !== source && alsoIn.length < 10 && !alsoIn.includes(place)) alsoIn.push(place);
}

/** A setting may name a folder that only some machines have, so a missing one is not fatal. */
function configuredSources(repo: Repository): string[] {
  const paths = repo.config.all(SOURCE_SETTING).filter(Boolean);
  return paths.flatMap((written) => {
    const path = locate(repo, repo.root, written);
    if (existsSync(path)) return path;
    repo.reporter.warn(`the source '${written}' does not exist`, `correct ${SOURCE_SETTING}`);
    return [];
  });
}

function locate({ env }: Repository, base: string, path: string): string {
  return resolve(base, /^~(?:[\\/]|$)/.test(path) ? join(homeFolder(env), path.slice(1)) : path);
}

function shortened({ layout, env }: Repository, path: string): string {
  const isBelow = (rest: string): boolean => !rest.startsWith("..") && !isAbsolute(rest);
  if (path === "-") return "standard input";
  const [fromHere, fromHome] = [relative(layout.cwd, path), relative(homeFolder(env), path)];
  return isBelow(fromHere) ? fromHere : isBelow(fromHome) ? join("~", fromHome) : path;
}

async function newest(
  { log, found }: Places,
  terms: readonly string[],
  project: string | undefined,
  limit: number,
): Promise<SavepointHit[]> {
  const wanted = project === undefined ? undefined : comparable(project).trim();
  const matches = (savepoint: Savepoint): boolean => {
    if (wanted !== undefined && comparable(savepoint.project ?? "") !== wanted) return false;
    const text = terms.length > 0 ? comparable(Object.values(savepoint).flat().join("\n")) : "";
    return terms.every((term) => text.includes(term));
  };
  const hits = new Map<string, SavepointHit>();
  const words = [...terms, wanted ?? ""].flatMap((term) => term.split(" ")).filter(Boolean);
  for await (const entry of loggedSavepoints(log, words)) {
    if (!matches(savepointOf(entry))) continue;
    const identity = identityOf(savepointOf(entry));
    if (!hits.has(identity)) hits.set(identity, toHit(entry, found));
    if (hits.size >= limit) break;
  }
  const logged = new Set([...hits.values()].map(({ id }) => id));
  for (const [identity, hit] of found) {
    if (!hits.has(identity) && !logged.has(hit.id) && matches(hit.savepoint))
      hits.set(identity, hit);
  }
  const dated = [...hits.values()].map((hit) => ({ hit, time: createdTime(hit) }));
  dated.sort((a, b) => b.time - a.time);
  return dated.slice(0, limit).map(({ hit }) => hit);
}

async function withId({ log, found }: Places, prefix: string): Promise<SavepointHit[]> {
  if (!/^[k-z]{6,16}$/.test(prefix)) return [];
  const isMeant = ({ id }: { id: string }): boolean => id.startsWith(prefix);
  const keys = [key.kind("savepoint"), key.idPrefix(prefix)];
  const entries = await log.list({ keys, where: isMeant });
  if (entries.length > 0) return entries.map((entry) => toHit(entry, found));
  return [...found.values()].filter(isMeant);
}

/** The log does not keep the lines around a tag, so they come from a source that holds the same tag. */
function toHit(entry: Entry, found: Places["found"]): SavepointHit {
  const { id, createdAt, imported, amendedAt, sharedBy } = entry;
  const savepoint = savepointOf(entry);
  const copy = found.get(identityOf(savepoint));
  const isAsWritten = imported?.format === "savepoint" && !amendedAt;
  const origin = sharedBy
    ? ` (${entry.author.name})`
    : imported?.source
      ? ` (from ${win32.basename(imported.source)})`
      : "";
  return {
    id,
    createdAt,
    savepoint,
    tag: (isAsWritten && imported.text) || renderSavepoint(savepoint),
    source: `log${origin}`,
    alsoIn: copy ? [copy.source, ...copy.alsoIn] : [],
    before: copy?.before ?? [],
    after: copy?.after ?? [],
    entry,
  };
}
