import { relative } from "node:path";
import { CHECKPOINT_NAME, CONVERSATION_ID } from "../../entry/fields/conversation.js";
import { createdTime } from "../../entry/record.js";
import type { Redactor } from "../../redaction/redactor.js";
import { fieldOf, isManaged, listOf, parseDocument } from "../../threads/conversations/document.js";
import { replay } from "../../threads/conversations/replay.js";
import { indexOrder, savedAt, toConversation, type Conversation } from "../../threads/conversations/state.js";
import { graphsIn, type StepGraph } from "../../threads/conversations/steps.js";
import { repaired, rootedAt, withoutBrokenLinks, writtenCheckpoint } from "./as-written.js";
import type { Catalog, Revision } from "./catalog.js";
import { checkpointText } from "./checkpoint-text.js";
import { conversationText } from "./conversation-text.js";
import { hasLegacyFile, indexAfter, newestOf } from "./index-change.js";
import { findTable, parseRow, rowFor } from "./index-file.js";
import { Prose } from "./prose.js";
import { Refusal } from "./refusal.js";
import { requireManaged, requirePlain } from "./root.js";
import { checkpointPath, conversationPath, INDEX_FILE, SESSIONS, type Changes, type Tree } from "./tree.js";
import { latestCheckpoint } from "./validate/conversation.js";

/** The changes that bring a tree in line with the log. Making one writes nothing. */
export class Plan {
  readonly changes: Changes = new Map();
  /** The log's shareable conversations, in the order of the index. */
  readonly ids: string[];
  /** The changed files that we worded, as against those that we only write back. */
  readonly worded = new Set<string>();
  private readonly prose: Prose;
  private readonly shown: Revision[];

  constructor(
    private readonly tree: Tree,
    private readonly catalog: Catalog,
    private readonly redactor: Redactor,
    /** Where the user would type a command. */
    private readonly cwd: string,
  ) {
    this.prose = new Prose(redactor);
    this.shown = catalog.revisions.filter(({ entry }) => entry);
    // A private entry may retire an item, which says nothing. It adds to no thread here.
    const threads = graphsIn(
      catalog.entries.map((entry) => (entry.private ? { ...entry, conversations: [] } : entry)),
    );
    const ids = threads.map(({ id }) => id);
    for (const id of ids) this.requireReplaceable(conversationPath(id));
    requirePlain(tree, SESSIONS, "folder");
    this.removeWithdrawn(new Set(ids));
    const missing = this.shown.filter(({ onDisk }) => !onDisk);
    // Links are judged against the finished tree, so every file is announced before any is written.
    for (const id of ids)
      if (!tree.bytes(conversationPath(id))) this.changes.set(conversationPath(id), "");
    for (const { name } of missing) this.changes.set(checkpointPath(name), "");
    if (ids.length > 0 && !tree.bytes(INDEX_FILE)) this.changes.set(INDEX_FILE, "");
    const latest = new Set(threads.flatMap(({ heads }) => heads.map(({ entry }) => entry.id)));
    for (const revision of missing) {
      const path = checkpointPath(revision.name);
      const written = writtenCheckpoint(this.result, revision, {
        redact: revision.entry?.sharedBy ? this.prose.clean : redactor.secrets,
        isLatest: latest.has(revision.id),
      });
      this.put(path, written ?? checkpointText(revision, tree.project, this.prose), !written);
    }
    for (const thread of threads) this.addConversation(thread);
    this.ids = this.addIndex(threads);
  }

  get result(): Tree {
    return this.tree.after(this.changes);
  }

  private put(path: string, text: string, worded = false): void {
    if (text === this.tree.text(path)) return;
    this.changes.set(path, text);
    if (worded) this.worded.add(path);
  }

  private requireReplaceable(path: string): void {
    requireManaged(this.tree, path);
    const file = this.tree.document(path);
    if (!file || this.catalog.accountsFor(file)) return;
    const root = relative(this.cwd, this.tree.root) || ".";
    throw new Refusal("conflict", `'${this.tree.label(path)}' holds changes that the log lacks`, {
      hint: `take them in with 'git checkpoint import ${root}', or delete the file`,
    });
  }

  /** Removes our own files of entries that are now forgotten or private. */
  private removeWithdrawn(ids: Set<string>): void {
    const remove = (path: string): void => {
      const file = this.tree.document(path);
      if (file && this.catalog.wrote(file)) this.changes.set(path, null);
    };
    const kept = new Set(this.shown.map(({ name }) => name));
    for (const name of this.tree.list(SESSIONS)) {
      if (CHECKPOINT_NAME.test(name) && !kept.has(name)) remove(checkpointPath(name));
    }
    for (const name of this.tree.list("")) {
      if (CONVERSATION_ID.test(name) && !ids.has(name)) remove(conversationPath(name));
    }
  }

  private addConversation(thread: StepGraph): void {
    const path = conversationPath(thread.id);
    const written = this.writtenText(thread);
    const text = written ?? this.wordedText(thread);
    this.put(path, text, written === undefined);
    // Moving a project invalidates each latest checkpoint. This is the one edit that they get.
    const latest = latestCheckpoint(this.tree, thread.id, parseDocument(text));
    const file = latest && !this.changes.has(latest) ? this.tree.document(latest) : null;
    const revision = this.shown.find(({ name }) => checkpointPath(name) === latest);
    if (!latest || !file || !revision || !this.catalog.wrote(file)) return;
    this.put(latest, repaired(file.text, revision.id, rootedAt(this.tree.project)));
  }

  /** The user's own whole document, while it is the last word and its checkpoint is there. */
  private writtenText({ id, heads, steps, history }: StepGraph): string | undefined {
    const [head, otherSide] = heads;
    const written = head?.update.document;
    if (!head || written === undefined || otherSide || head.entry.sharedBy) return undefined;
    if (replay(steps, history).droppedRetired) return undefined;
    const { result } = this;
    const document = parseDocument(written);
    const latest = result.document(latestCheckpoint(result, id, document) ?? "");
    if (!isManaged(document) || !latest || !listOf(latest, "conversations").includes(id)) return;
    const unlink = withoutBrokenLinks(result, conversationPath(id));
    return repaired(written, head.entry.id, this.redactor.secrets, unlink);
  }

  private wordedText(thread: StepGraph): string {
    const conversation = toConversation(thread, this.prose.clean) as Conversation;
    const position = new Map(thread.steps.map(({ entry }, at) => [entry, at]));
    const time = ({ version }: Revision): number => createdTime({ createdAt: savedAt(version) });
    const history = this.shown
      .filter(({ version }) => isUpdateOf(version, thread.id))
      .map((revision) => ({
        revision,
        time: time(revision),
        at: revision.entry && position.get(revision.entry),
      }))
      .sort((a, b) => a.time - b.time || (a.at ?? -1) - (b.at ?? -1))
      .map(({ revision }) => revision)
      .reverse();
    const latest = this.shown.findLast(({ entry }) => entry === conversation.latest) as Revision;
    const hasHandoff = hasLegacyFile(this.tree, `${thread.id}/HANDOFF.md`);
    return conversationText(conversation, { latest, history, hasHandoff }, this.prose);
  }

  /** Other tools' conversations get rows too, or a new index would lose them. */
  private addIndex(threads: StepGraph[]): string[] {
    const { result, tree } = this;
    const old = tree.document(INDEX_FILE);
    // A row that outlives its file is a dead link, and may quote a purged entry.
    const without = (old && isManaged(old) ? (findTable(old)?.rows ?? []) : [])
      .flatMap((line) => parseRow(line)?.id ?? [])
      .filter((id) => CONVERSATION_ID.test(id) && !result.exists(conversationPath(id)));
    if (threads.length + without.length === 0) return [];
    const ids = new Set(threads.map(({ id }) => id));
    const rows = result.list("").flatMap((id) => {
      const document = CONVERSATION_ID.test(id) ? result.document(conversationPath(id)) : null;
      return document && isManaged(document) ? rowFor(id, document) : [];
    });
    const ours = rows.filter(({ id }) => ids.has(id)).sort(indexOrder);
    const was = old ? fieldOf(old, "updated_at") : "";
    // A publication dates the index by its own conversations, and a rebuild must agree with it.
    const last = this.catalog.entries.find((entry) => entry.conversations && !entry.private);
    const dating = last?.checkpointFile && rows.filter(({ id }) => isUpdateOf(last, id));
    const updatedAt = newestOf((dating?.length ? dating : rows).map((row) => row.updatedAt)) || was;
    const isCurrent = old && indexAfter(tree, { rows, without, updatedAt: was }) === old.text;
    if (!isCurrent && (old || rows.length > 0)) {
      this.put(INDEX_FILE, indexAfter(tree, { rows, without, updatedAt }));
    }
    return ours.map(({ id }) => id);
  }
}
