import { isEntry, type Entry } from "../../entry/schema.js";
import type { Row } from "../../log/index/row.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { LOG_REF } from "../../log/refs.js";
import { applyAmendments } from "../../log/replay.js";
import { redactDerived } from "../../redaction/derived.js";
import { createRedactor } from "../../redaction/redactor.js";
import { unique } from "../../support/lists.js";
import { IN_FRONT_MATTER, isIntact } from "../../support/seal.js";
import type { Document } from "../../threads/conversations/document.js";
import { entriesOf } from "../../threads/conversations/read.js";
import { savedAt } from "../../threads/conversations/state.js";
import { publishable } from "../publishable.js";
import { checkpointPath, SESSIONS } from "./paths.js";
import { claimedId, type Tree } from "./tree.js";

/** What one checkpoint file shows. A file is never rewritten, so each amendment is a new revision. */
export interface Revision {
  /** The id of the entry, or of the amendment. */
  id: string;
  /** The entry as it was at this revision. */
  version: Entry;
  /** The entry as it is now. Undefined when it is private or forgotten, and so gets no file. */
  entry: Entry | undefined;
  row: Row;
  /** When it was made, in the format's spelling. */
  savedAt: string;
  name: string;
  onDisk: boolean;
}

/** The log's conversations, matched with the files of one tree. */
export class Catalog {
  /** The whole documents in the log, by text. Another tool wrote the files of the imported ones. */
  private readonly documents = new Map<string, { imported: boolean }>();
  private readonly takenNames = new Set<string>();

  private constructor(
    private readonly log: Log,
    /** Newest first, private ones too. */
    readonly entries: Entry[],
    /** Oldest first, our own before teammates'. */
    readonly revisions: Revision[],
  ) {}

  static async open(log: Log, tree: Tree): Promise<Catalog> {
    const ids = log.names("conversation");
    const entries = await publishable(log, await entriesOf(log, ids));
    const catalog = new Catalog(log, entries, await revisionsOf(log, ids, entries));
    for (const { version } of catalog.revisions) {
      for (const each of [version.checkpointFile, ...(version.conversations ?? [])]) {
        if (each?.document) catalog.documents.set(each.document, { imported: !!version.imported });
      }
    }
    catalog.nameFiles(tree);
    return catalog;
  }

  /** Whether the log has, or once had, the record with this id. */
  knows(id: string): boolean {
    return !this.log.records.rows({ anyOf: [key.id(id), key.target(id)] }).next().done;
  }

  /** Whether the log has all that a file says, so that replacing it loses nothing. */
  accountsFor(file: Document): boolean {
    return this.documents.has(file.text) || this.wrote(file);
  }

  /** Whether a file is ours and unchanged. */
  wrote(file: Document): boolean {
    if (this.documents.get(file.text)?.imported === false) return true;
    return isIntact(IN_FRONT_MATTER, file.text) && this.knows(claimedId(file));
  }

  isTaken(name: string): boolean {
    return this.takenNames.has(name);
  }

  /** The entries that the files show, and so that their reader has seen. Newest first. */
  entriesOnDisk(): Entry[] {
    const seen = new Set(this.revisions.flatMap(({ entry, onDisk }) => (onDisk && entry) || []));
    // An imported edit came from a document, and has no checkpoint file until the next render.
    const isEdit = ({ imported, checkpointFile, conversations }: Entry): boolean =>
      !!imported && !checkpointFile && conversations?.[0]?.document !== undefined;
    return this.entries.filter((entry) => seen.has(entry) || isEdit(entry));
  }

  /** A revision on disk keeps its name. The rest are named in a fixed order, so a rebuild agrees. */
  private nameFiles(tree: Tree): void {
    const byId = new Map(this.revisions.toReversed().map((revision) => [revision.id, revision]));
    const named = this.revisions.filter(({ version }) => version.checkpointFile);
    const byText = new Map(
      named.toReversed().map((each) => [each.name + each.version.checkpointFile?.document, each]),
    );
    const publishedNames = new Set(named.map(({ name }) => name));
    for (const name of tree.list(SESSIONS)) {
      this.takenNames.add(name);
      const path = checkpointPath(name);
      const published = publishedNames.has(name) ? byText.get(name + tree.text(path)) : undefined;
      const revision = published ?? byId.get(tree.claimedId(path));
      if (revision && !revision.onDisk) Object.assign(revision, { name, onDisk: true });
    }
    // Our own publications choose first, since their documents link to their names.
    const ordered = unique([...named.filter(({ row }) => isLocal(row)), ...this.revisions]);
    // Revisions that want one name share a search, so that it does not start again for each.
    const searches = new Map<string, Generator<string, never>>();
    for (const revision of ordered) {
      if (revision.onDisk) continue;
      const search = searches.get(revision.name) ?? candidateNames(revision.name);
      searches.set(revision.name, search);
      do revision.name = search.next().value;
      while (this.isTaken(revision.name));
      this.takenNames.add(revision.name);
    }
  }
}

const isLocal = (row: Row): boolean => row.ref === LOG_REF;

async function revisionsOf(log: Log, ids: string[], entries: Entry[]): Promise<Revision[]> {
  const revisions: Revision[] = [];
  const redactor = createRedactor(log.repo);
  const add = (id: string, stored: Entry, row: Row, entry?: Entry): void => {
    const version = redactDerived(redactor, stored);
    if (!version.conversations?.length) return;
    const shown = entry && !entry.private && !version.private && !entry.automatic;
    const time = savedAt(version);
    const name = version.checkpointFile?.name ?? proposedName(time, version);
    revisions.push({
      id,
      version,
      entry: shown ? entry : undefined,
      row,
      savedAt: time,
      name,
      onDisk: false,
    });
  };
  for (const entry of entries) {
    const provenance = await log.provenance(entry);
    if (!provenance) continue;
    let version = provenance.original.record;
    add(entry.id, version, provenance.original.row, entry);
    for (const { record, row } of provenance.amendments) {
      version = { ...applyAmendments(version, [record]), checkpointFile: undefined };
      add(record.id, version, row, entry);
    }
  }
  // Forgotten entries keep their names reserved, and their files recognisable.
  const live = new Set(entries.map(({ id }) => id));
  for (const { record, row } of await log.records.load(rowsOfHidden(log, ids, live))) {
    if (isEntry(record) && !live.has(record.id)) add(record.id, record, row);
  }
  const owner = ({ row }: Revision): string => (isLocal(row) ? "" : row.ref);
  return revisions.sort((a, b) =>
    owner(a) === owner(b) ? a.row.sequence - b.row.sequence : owner(a) < owner(b) ? -1 : 1,
  );
}

/** The rows of some conversations' entries that a tombstone or an amendment took out of them. */
function rowsOfHidden({ records }: Log, ids: string[], live: Set<string>): Row[] {
  if (records.count(key.kind("tombstone")) + records.count(key.kind("amendment")) === 0) return [];
  const rowsWith = (anyOf: string[]): Row[] => [...records.rows({ keys: [key.listed], anyOf })];
  const shown = new Set(rowsWith(Array.from(live, key.id)).map(({ sequence }) => sequence));
  return rowsWith(ids.map(key.conversation)).filter(({ sequence }) => !shown.has(sequence));
}

/** The format's word for an agent, from its name or from a checkpoint's. */
export function agentWord(name = ""): string {
  return /claude|codex/.exec(name.toLowerCase())?.[0] ?? "other";
}

function proposedName(time: string, { agent }: Entry): string {
  return `${time.replaceAll(":", "")}-${agentWord(agent?.name)}.md`;
}

/** Yields a checkpoint's name, and then the same with -2, -3 and so on. */
export function* candidateNames(name: string): Generator<string, never> {
  yield name;
  const [, stem, suffix = "1"] = /^(.*?[a-z])(?:-(\d+))?\.md$/.exec(name) ?? [];
  for (let count = Number(suffix) % 1e8; ;) yield `${stem}-${++count}.md`;
}
