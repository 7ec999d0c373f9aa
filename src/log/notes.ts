import { subjectOf } from "../entry/record.js";
import { isEntry, type Entry, type Link, type LogRecord } from "../entry/schema.js";
import { writeChain, writePack } from "../git/commit-chain.js";
import { formatSignature, formatTree } from "../git/object-format.js";
import { objectWriter, type ObjectWriter } from "../git/object-writer.js";
import { listRefs, moveRefs, type RefMove } from "../git/refs.js";
import type { Repository } from "../git/repository.js";
import { errorText } from "../support/errors.js";
import { chunksOf, collect, countOf, groupBy, unique } from "../support/lists.js";
import { withWorkspace, type Workspace } from "../support/workspace.js";
import type { Row } from "./index/row.js";
import { loadIndex } from "./index/store.js";
import { key } from "./keys.js";
import { openLog, type Log } from "./log.js";
import { NoteLines } from "./note-lines.js";
import { editNotes, readTree, type NoteEdit } from "./notes-tree.js";
import { LOG_REF, NOTES_REF } from "./refs.js";
import type { Stored } from "./replay.js";

const SUBJECT = "Note checkpoints on their commits";

// Past this many commits, writing all notes again as one pack is quicker than editing each.
export const MAX_EDITED_NOTES = 40;
// So it is past this many new records, whose commits would first have to be found.
const MAX_NOTED_SINGLY = 1000;
// But a rebuild reads the whole log, and one edit costs as much as reading this many entries.
const ENTRIES_PER_EDIT = 50;

/** A commit's own entry would only repeat its subject. */
const isNoted = (entry: Entry): boolean => !entry.private && entry.kind !== "commit";
const noteLine = (entry: Entry): string => `${entry.id} ${subjectOf(entry)}\n`;

function isFullHash(repo: Repository, commit: string | null | undefined): commit is string {
  return commit?.length === (repo.layout.objectFormat === "sha1" ? 40 : 64);
}

function signature(repo: Repository): string {
  return formatSignature(repo.author(), new Date().toISOString());
}

/** Writes the objects for some edits. Null when they change nothing. */
export async function planNotes(
  repo: Repository,
  writer: ObjectWriter,
  from: string | null,
  edits: ReadonlyMap<string, NoteEdit>,
): Promise<RefMove | null> {
  const before = await readTree(repo, from ? `${from}^{tree}` : undefined);
  const after = await editNotes({ repo, writer }, before, edits);
  if (formatTree(after).equals(formatTree(before))) return null;
  const tree = await writer.writeTree(after);
  const commit = { tree, parent: from, signature: signature(repo), subject: SUBJECT };
  return { ref: NOTES_REF, from, to: await writer.writeCommit(commit) };
}

/** The lines that new entries and links add, by commit. */
export async function noteAdditions(
  log: Log,
  records: LogRecord[],
): Promise<Map<string, NoteEdit>> {
  const added = new Map(records.filter(isEntry).map((entry) => [entry.id, entry]));
  const pairs: [commit: string | null | undefined, entry: Entry | undefined][] = [];
  for (const record of records) {
    if (isEntry(record)) pairs.push([record.git?.head, record]);
    if (record.kind !== "link" || record.entries.length === 0) continue;
    const linked = await log.list({ anyOf: record.entries.map(key.id) });
    const all = [...linked.reverse(), ...record.entries.map((id) => added.get(id))];
    for (const entry of all) pairs.push([record.commit, entry]);
  }
  const noted = pairs.filter(
    (pair): pair is [string, Entry] =>
      isFullHash(log.repo, pair[0]) && !!pair[1] && isNoted(pair[1]),
  );
  const edits = new Map<string, NoteEdit>();
  for (const [commit, group] of groupBy(noted, ([at]) => at)) {
    edits.set(commit, (old) => {
      const lines = group.flatMap(([, entry]) => (old.includes(entry.id) ? [] : noteLine(entry)));
      return (old === "" || old.endsWith("\n") ? old : `${old}\n`) + unique(lines).join("");
    });
  }
  return edits;
}

/** The notes that the logs call for: on the given commits, or on all. */
export async function expectedNotes(log: Log, commits?: string[]): Promise<Map<string, string>> {
  const notes = new Map<string, string>();
  await forEachLine(log, commits, (commit, line) =>
    notes.set(commit, line + (notes.get(commit) ?? "")),
  );
  return notes;
}

/** Visits the lines of those notes, newest first. */
async function forEachLine(
  log: Log,
  commits: string[] | undefined,
  visit: (commit: string, line: string) => void,
): Promise<void> {
  const anyOf = commits?.map(key.commit);
  const links = (await collect(
    log.records.find({ keys: [key.kind("link")], anyOf }, 256),
  )) as Stored<Link>[];
  const linkedTo = groupBy(
    links.flatMap(({ record, origin }) =>
      record.entries.map((id) => ({ id, origin, commit: record.commit })),
    ),
    ({ id }) => id,
  );
  const wanted = commits && new Set(commits);
  const query = { anyOf: anyOf && [...anyOf, ...[...linkedTo.keys()].map(key.id)] };
  for await (const entry of log.entries(query)) {
    if (!isNoted(entry)) continue;
    // A teammate can link only their own entries.
    const authorKey = entry.sharedBy?.authorKey ?? log.ownKey;
    const linked = (linkedTo.get(entry.id) ?? []).flatMap(({ commit, origin }) =>
      !origin || origin.authorKey === authorKey ? commit : [],
    );
    for (const commit of unique([entry.git?.head, ...linked])) {
      if (!isFullHash(log.repo, commit) || wanted?.has(commit) === false) continue;
      visit(commit, noteLine(entry));
    }
  }
}

/** The commits whose notes depend on some records, which are already in `log`. */
async function commitsNotedBy(log: Log, records: LogRecord[]): Promise<string[]> {
  const ids = records.map((record) => ("target" in record ? record.target : record.id));
  const anyOf = [...ids.map(key.id), ...ids.map(key.target)];
  const related = (await collect(log.records.find({ anyOf }, 256))).map(({ record }) => record);
  const commits = related.map((record) =>
    record.kind === "link" ? record.commit : isEntry(record) ? record.git?.head : null,
  );
  return unique(commits.filter((commit) => isFullHash(log.repo, commit)));
}

type Batches = Iterable<LogRecord[]> | AsyncIterable<LogRecord[]>;

/**
 * Brings the notes, and with them the index, in step with `count` records that the logs gained.
 * Notes are derived, so a failure is only a warning.
 */
export async function noteRecords(
  repo: Repository,
  count: number,
  batchesIn: (log: Log) => Batches,
): Promise<void> {
  if (count === 0 || (repo.inHook && count > MAX_NOTED_SINGLY)) return;
  // The log is not opened for this, since a rebuild takes its lines from the pass that indexes.
  const outweighsRebuild = (edits: number, least: number): boolean =>
    !repo.inHook && edits > least && edits * ENTRIES_PER_EDIT > loadIndex(repo).sequence;
  try {
    if (outweighsRebuild(count, MAX_NOTED_SINGLY)) return await rebuildNotes(repo);
    const log = await openLog(repo, { writing: true });
    const commits = new Set<string>();
    for await (const records of batchesIn(log)) {
      for (const commit of await commitsNotedBy(log, records)) commits.add(commit);
    }
    if (outweighsRebuild(commits.size, MAX_EDITED_NOTES)) return await rebuildNotes(repo);
    // Saves get their turns between batches.
    for (const batch of chunksOf(commits, MAX_EDITED_NOTES)) await refreshNotes(repo, batch);
  } catch (error) {
    repo.reporter.warn(
      `cannot update '${NOTES_REF}': ${errorText(error)}`,
      "run 'git checkpoint doctor --fix' to rebuild the notes",
    );
  }
}

/** Works out some commits' notes again. */
async function refreshNotes(repo: Repository, commits: string[]): Promise<void> {
  await moveRefs(repo, SUBJECT, async (_, waitForTurn) => {
    await waitForTurn();
    // Read before the log, so that a note which a racing save adds makes this attempt lose.
    const from = await repo.objects.resolve(NOTES_REF);
    const log = await openLog(repo);
    if (!log.index.complete) return [];
    const notes = await expectedNotes(log, commits);
    const edits = new Map(commits.map((commit) => [commit, () => notes.get(commit) ?? ""]));
    const writer = objectWriter(repo);
    const move = await planNotes(repo, writer, from, edits);
    await writer.flush();
    return move ? [move] : [];
  });
}

/** When indexing has just read the whole log, as after a first import, it is not read again. */
async function allLines(repo: Repository, workspace: Workspace): Promise<NoteLines> {
  const observed = new NoteLines(workspace);
  let plainEntries = 0;
  const observe = (record: LogRecord, { ref, time, sequence }: Row): void => {
    if (ref !== LOG_REF || !isEntry(record)) return;
    plainEntries++;
    const commit = record.git?.head;
    if (isNoted(record) && isFullHash(repo, commit))
      observed.add([commit, noteLine(record), time, sequence]);
  };
  const log = await openLog(repo, { writing: true, observe });
  if (plainEntries === log.index.sequence) return observed;
  const lines = new NoteLines(workspace);
  let place = 0;
  await forEachLine(log, undefined, (commit, line) => lines.add([commit, line, 0, place--]));
  return lines;
}

/** Replaces the notes ref, history and all, with what the logs call for. */
export async function rebuildNotes(repo: Repository): Promise<void> {
  await moveRefs(repo, SUBJECT, async () => {
    const from = (await listRefs(repo, NOTES_REF)).get(NOTES_REF) ?? null;
    const write = async (workspace: Workspace): Promise<string | null> =>
      writeNotes(repo, await allLines(repo, workspace));
    const to = await withWorkspace(write);
    return from || to ? [{ ref: NOTES_REF, from, to }] : [];
  });
}

/** Null when there are none. */
async function writeNotes(repo: Repository, lines: NoteLines): Promise<string | null> {
  const count = countOf(lines.notes());
  if (count === 0) return null;
  const depth = count > 8192 ? 2 : count > 12 ? 1 : 0;
  function* files(): Generator<[string, Buffer]> {
    for (const [commit, note] of lines.notes()) {
      const folders = commit.slice(0, depth * 2).replace(/../g, "$&/");
      yield [folders + commit.slice(depth * 2), Buffer.from(note)];
    }
  }
  const commit = { subject: SUBJECT, signature: signature(repo) };
  if (depth === 0) return writeChain(repo, null, [{ ...commit, files: [...files()] }]);
  return writePack(repo, null, [{ ...commit, files: files() }]);
}
