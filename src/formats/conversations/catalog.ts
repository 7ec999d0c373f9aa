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
import { fieldOf, parseFrontMatter, type Document } from "../../threads/conversations/document.js";
import { entriesOf } from "../../threads/conversations/read.js";
import { savedAt } from "../../threads/conversations/state.js";
import { publishable } from "../publishable.js";
import { checkpointPath, SESSIONS } from "./paths.js";
import type { Tree } from "./tree.js";

/** What one checkpoint file shows. A file is never rewritten, so each amendment is a new revision. */
export interface Revision {
  /** The id of the entry, or of the amendment. */
  id: string;
  /** The entry as it was at this revision. */
  version: Entry;
  /** The entry as it is now. Undefined when it is private or forgotten, and so gets no file. */
  entry: Entry | undefined;
  row: Row;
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
    for (const name of tree.list(SESSIONS)) {
      this.takenNames.add(name);
      const text = tree.text(checkpointPath(name));
      if (text === null) continue;
      const published = byText.size > 0 ? byText.get(name + text) : undefined;
      const revision = published ?? byId.get(claimedId(parseFrontMatter(text)));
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

/** The record that a file's seal names, whether or not the file was changed since. */
export const claimedId = (file: Pick<Document, "fields">): string =>
  fieldOf(file, "git_checkpoint_id");

const isLocal = (row: Row): boolean => row.ref === LOG_REF;

async function revisionsOf(log: Log, ids: string[], entries: Entry[]): Promise<Revision[]> {
  const revisions: Revision[] = [];
  const redactor = createRedactor(log.repo);
  const add = (id: string, stored: Entry, row: Row, entry?: Entry): void => {
    const version = redactDerived(redactor, stored);
    if (!version.conversations?.length) return;
    const shown = entry && !entry.private && !version.private && !entry.automatic;
    const name = version.checkpointFile?.name ?? proposedName(version);
    revisions.push({ id, version, entry: shown ? entry : undefined, row, name, onDisk: false });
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
  const listed = new Set(revisions.map(({ row }) => row.sequence));
  const live = new Set(entries.map(({ id }) => id));
  const rows = [...log.records.rows({ anyOf: ids.map(key.conversation) })];
  const unlisted = await log.records.load(rows.filter(({ sequence }) => !listed.has(sequence)));
  for (const { record, row } of unlisted) {
    if (isEntry(record) && !live.has(record.id)) add(record.id, record, row);
  }
  const owner = ({ row }: Revision): string => (isLocal(row) ? "" : row.ref);
  return revisions.sort((a, b) =>
    owner(a) === owner(b) ? a.row.sequence - b.row.sequence : owner(a) < owner(b) ? -1 : 1,
  );
}

/** The format's word for an agent, from its name or from a checkpoint's. */
export function agentWord(name = ""): string {
  return /claude|codex/.exec(name.toLowerCase())?.[0] ?? "other";
}

function proposedName(version: Entry): string {
  return `${savedAt(version).replaceAll(":", "")}-${agentWord(version.agent?.name)}.md`;
}

/** Yields a checkpoint's name, and then the same with -2, -3 and so on. */
export function* candidateNames(name: string): Generator<string, never> {
  yield name;
  const [, stem, suffix = "1"] = /^(.*?[a-z])(?:-(\d+))?\.md$/.exec(name) ?? [];
  for (let count = Number(suffix) % 1e8; ;) yield `${stem}-${++count}.md`;
}
