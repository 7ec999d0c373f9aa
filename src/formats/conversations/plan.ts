import { relative } from "node:path";
import { CHECKPOINT_NAME, CONVERSATION_ID } from "../../entry/fields/conversation.js";
import type { Redactor } from "../../redaction/redactor.js";
import { fieldOf, isManaged, listOf, parseDocument } from "../../threads/conversations/document.js";
import { replay } from "../../threads/conversations/replay.js";
import {
  indexOrder,
  toConversation,
  type Conversation,
} from "../../threads/conversations/state.js";
import { graphsIn, isUpdateOf, type StepGraph } from "../../threads/conversations/steps.js";
import type { Catalog, Revision } from "./catalog.js";
import { checkpointText } from "./checkpoint-text.js";
import { conversationText } from "./conversation-text.js";
import { findTable, indexAfter, newestTime, parseRow, rowFor } from "./index-file.js";
import { checkpointPath, conversationPath, INDEX_FILE, SESSIONS } from "./paths.js";
import { Prose } from "./prose.js";
import { Refusal } from "./refusal.js";
import { repaired, withoutBrokenLinks, withProjectRoot, writtenCheckpoint } from "./repairs.js";
import type { Changes, Tree } from "./tree.js";
import { latestCheckpoint } from "./validate/conversation.js";

/** The changes that bring a tree in line with the log. Making one writes nothing. */
export class Plan {
  readonly changes: Changes = new Map();
  /** The log's shareable conversations, in the order of the index. */
  readonly ids: string[];
  /** The changed files whose text we generate. The others are published or imported documents. */
  readonly generated = new Set<string>();
  private readonly prose: Prose;
  /** The revisions that get a file. */
  private readonly shown: Revision[];

  constructor(
    private readonly tree: Tree,
    private readonly catalog: Catalog,
    private readonly redactor: Redactor,
    /** The folder that paths in hints start from. */
    private readonly cwd: string,
  ) {
    this.prose = new Prose(redactor);
    this.shown = catalog.revisions.filter(({ entry }) => entry);
    // A private entry adds nothing to the files. Its retirements count, since they reveal no text.
    const graphs = graphsIn(
      catalog.entries.map((entry) => (entry.private ? { ...entry, conversations: [] } : entry)),
    );
    const ids = graphs.map(({ id }) => id);
    for (const id of ids) this.requireReplaceable(conversationPath(id));
    tree.requireRegular(SESSIONS, "folder");
    this.removeUnshared(new Set(ids));
    // Links are checked against the finished tree, so each new file first gets an empty text.
    const missing = this.shown.filter(({ onDisk }) => !onDisk);
    for (const path of ids.map(conversationPath)) if (!tree.bytes(path)) this.changes.set(path, "");
    for (const { name } of missing) this.changes.set(checkpointPath(name), "");
    if (ids.length > 0 && !tree.bytes(INDEX_FILE)) this.changes.set(INDEX_FILE, "");
    const latest = new Set(graphs.flatMap(({ heads }) => heads.map(({ entry }) => entry.id)));
    for (const revision of missing) this.addCheckpoint(revision, latest.has(revision.id));
    for (const graph of graphs) this.addConversation(graph);
    this.ids = this.addIndex(new Set(ids));
  }

  get result(): Tree {
    return this.tree.after(this.changes);
  }

  private put(path: string, text: string, generated = false): void {
    if (text === this.tree.text(path)) return;
    this.changes.set(path, text);
    if (generated) this.generated.add(path);
  }

  private requireReplaceable(path: string): void {
    this.tree.requireManaged(path);
    const file = this.tree.document(path);
    if (!file || this.catalog.accountsFor(file)) return;
    const root = relative(this.cwd, this.tree.root) || ".";
    throw new Refusal("conflict", `'${this.tree.label(path)}' holds changes that the log lacks`, {
      hint: `take them in with 'git checkpoint import ${root}', or delete the file`,
    });
  }

  /** Removes our own files of entries that are now forgotten or private. */
  private removeUnshared(ids: Set<string>): void {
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

  private addCheckpoint(revision: Revision, isLatest: boolean): void {
    const redact = revision.entry?.sharedBy ? this.prose.clean : this.redactor.secrets;
    const written = writtenCheckpoint(this.result, revision, { redact, isLatest });
    const text = written ?? checkpointText(revision, this.tree.project, this.prose);
    this.put(checkpointPath(revision.name), text, !written);
  }

  private addConversation(graph: StepGraph): void {
    const path = conversationPath(graph.id);
    const written = this.writtenText(graph);
    const text = written ?? this.generatedText(graph);
    this.put(path, text, written === undefined);
    // Moving a project invalidates each latest checkpoint. Nothing else ever edits such a file.
    const latest = latestCheckpoint(this.tree, graph.id, parseDocument(text));
    const file = latest && !this.changes.has(latest) ? this.tree.document(latest) : null;
    const revision = this.shown.find(({ name }) => checkpointPath(name) === latest);
    if (!latest || !file || !revision || !this.catalog.wrote(file)) return;
    this.put(latest, repaired(file.text, revision.id, withProjectRoot(this.tree.project)));
  }

  /** The user's own document, if nothing has changed since it and its checkpoint file is there. */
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

  private generatedText(graph: StepGraph): string {
    const conversation = toConversation(graph, this.prose.clean) as Conversation;
    const position = new Map(graph.steps.map(({ entry }, at) => [entry, at]));
    const history = this.shown
      .filter(({ version }) => isUpdateOf(version, graph.id))
      .map((revision) => ({
        revision,
        time: Date.parse(revision.savedAt),
        step: (revision.entry && position.get(revision.entry)) ?? -1,
      }))
      .sort((a, b) => a.time - b.time || a.step - b.step)
      .map(({ revision }) => revision)
      .reverse();
    const latest = this.shown.findLast(({ entry }) => entry === conversation.latest) as Revision;
    const hasHandoff = !!this.tree.stat(`${graph.id}/HANDOFF.md`)?.isFile();
    return conversationText(conversation, { latest, history, hasHandoff }, this.prose);
  }

  /** Other tools' conversations get rows too, or a new index would lose them. */
  private addIndex(ids: Set<string>): string[] {
    const { result, tree } = this;
    const [old, managed] = [tree.document(INDEX_FILE), tree.managed(INDEX_FILE)];
    // A row that outlives its file is a dead link, and may quote a purged entry.
    const without = ((managed && findTable(managed))?.rows ?? [])
      .flatMap((line) => parseRow(line)?.id ?? [])
      .filter((id) => CONVERSATION_ID.test(id) && !result.exists(conversationPath(id)));
    if (ids.size + without.length === 0) return [];
    const rows = result.list("").flatMap((id) => {
      const document = CONVERSATION_ID.test(id) ? result.managed(conversationPath(id)) : null;
      return document ? rowFor(id, document) : [];
    });
    const ours = rows.filter(({ id }) => ids.has(id)).sort(indexOrder);
    const oldTime = old ? fieldOf(old, "updated_at") : "";
    // A publication dates the index by its own conversations, and a rebuild must agree with it.
    const last = this.catalog.entries.find((entry) => entry.conversations && !entry.private);
    const published = last?.checkpointFile && rows.filter(({ id }) => isUpdateOf(last, id));
    const updatedAt =
      newestTime((published?.length ? published : rows).map((row) => row.updatedAt)) || oldTime;
    const isCurrent = old && indexAfter(tree, { rows, without, updatedAt: oldTime }) === old.text;
    if (!isCurrent && (old || rows.length > 0)) {
      this.put(INDEX_FILE, indexAfter(tree, { rows, without, updatedAt }));
    }
    return ours.map(({ id }) => id);
  }
}
