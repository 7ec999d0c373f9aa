import { candidateNames, Catalog } from "../../formats/conversations/catalog.js";
import {
  checkpointId,
  contentFromDocuments,
  type CheckpointFile,
} from "../../formats/conversations/entry-content.js";
import { indexAfter, newestTime, rowFor } from "../../formats/conversations/index-file.js";
import {
  checkpointPath,
  conversationPath,
  INDEX_FILE,
  SESSIONS,
} from "../../formats/conversations/paths.js";
import { requireNoMarker } from "../../formats/conversations/recovery.js";
import { Refusal } from "../../formats/conversations/refusal.js";
import { repaired } from "../../formats/conversations/repairs.js";
import { commitChanges, type Committed } from "../../formats/conversations/transaction.js";
import type { Changes, Tree } from "../../formats/conversations/tree.js";
import { describeFinding, validateTree } from "../../formats/conversations/validate/tree.js";
import { renderedFiles } from "../../formats/list.js";
import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { recordEntry } from "../../record/record.js";
import { createRedactor } from "../../redaction/redactor.js";
import { sha256 } from "../../support/hash.js";
import { parseDocument } from "../../threads/conversations/document.js";
import { isUpdateOf } from "../../threads/conversations/steps.js";
import type { Observation } from "../../worktree/observe.js";
import { invalid, PLACEHOLDER, type Request } from "./request.js";

interface Published extends Committed {
  /** The id of its entry. */
  entry: string;
  checkpoint: string;
  conversations: string[];
  warnings: string[];
}

/** A request with its checkpoint's name settled. */
interface Publication {
  id: string;
  file: CheckpointFile;
  conversations: Map<string, string>;
  /** True when an earlier attempt at this request was killed after it reached the log. */
  logged: boolean;
}

/** The base that a request must give for a file. */
export function baseOfFile(tree: Tree, path: string): string {
  tree.requireRegular(path, "file");
  const bytes = tree.bytes(path);
  return bytes ? `sha256:${sha256(bytes)}` : "absent";
}

/**
 * Writes a request to the tree and the log. Needs the lock. The entry is appended before the
 * marker is removed, so any files that a recovery leaves in place are in the log.
 */
export async function publishRequest(
  repo: Repository,
  tree: Tree,
  request: Request,
  observation: Observation,
): Promise<Published> {
  requireNoMarker(tree);
  requireBases(tree, request);
  const catalog = await Catalog.open(await openLog(repo), tree);
  const publication = chooseName(repo, catalog, tree, request);
  const { id, file, conversations, logged } = publication;
  const ids = [...conversations.keys()];
  const warnings: string[] = [];
  const changes = plan(repo, tree, publication, warnings);
  validate(tree.after(changes), ids, checkpointPath(file.name), warnings);
  const seen = catalog.entriesOnDisk();
  const content = contentFromDocuments(file, conversations, seen);
  const committed = await commitChanges(tree, changes, async () => {
    const keepWork = { except: renderedFiles(repo) };
    if (!logged) await recordEntry(repo, { ...content, id }, { observation, keepWork });
  });
  const rendered = new Set(seen);
  const unseen = catalog.entries.filter(
    (each) => !each.private && each.id !== id && !rendered.has(each),
  );
  for (const name of ids) {
    if (!unseen.some((entry) => isUpdateOf(entry, name))) continue;
    warnings.push(
      `the log has checkpoints of '${name}' that were not rendered; 'git checkpoint render conversations' shows both sides`,
    );
  }
  const checkpoint = tree.label(checkpointPath(file.name));
  return { entry: id, checkpoint, conversations: ids.sort(), warnings, ...committed };
}

function requireBases(tree: Tree, { indexBase, conversations }: Request): void {
  const bases = new Map(conversations.map(({ id, base }) => [conversationPath(id), base]));
  bases.set(INDEX_FILE, indexBase);
  const moved = [...bases].filter(([path, base]) => baseOfFile(tree, path) !== base);
  if (moved.length > 0) {
    throw new Refusal("conflict", "a file has changed since its base was taken", {
      hint: "take a new snapshot, read it again and reconcile",
      details: moved.map(([path]) => tree.label(path)),
    });
  }
  for (const path of bases.keys()) tree.requireManaged(path);
  tree.requireRegular(SESSIONS, "folder");
}

/** Finds the first free name for the checkpoint, or the one that a killed attempt had taken. */
function chooseName(repo: Repository, catalog: Catalog, tree: Tree, request: Request): Publication {
  const names = candidateNames(request.checkpointName);
  for (;;) {
    const name = names.next().value;
    if (tree.exists(checkpointPath(name))) continue;
    const fill = (document: string): string => document.replaceAll(PLACEHOLDER, name);
    const file = { name, document: fill(request.checkpoint) };
    const id = checkpointId(repo, file);
    const conversations = new Map(
      request.conversations.map((each) => [each.id, fill(each.document)]),
    );
    const earlier = catalog.revisions.find(
      (revision) => revision.id === id && revision.name === name,
    );
    const logged = !!earlier?.entry?.conversations?.every(
      (update) => update.document === conversations.get(update.id),
    );
    if (logged || !(catalog.isTaken(name) || catalog.knows(id)))
      return { id, file, conversations, logged };
  }
}

function plan(repo: Repository, tree: Tree, publication: Publication, warnings: string[]): Changes {
  const { secrets } = createRedactor(repo);
  const changes: Changes = new Map();
  const put = (path: string, written: string): string => {
    const text = repaired(written, publication.id, secrets);
    if (text !== written) warnings.push(`a secret was redacted in '${tree.label(path)}'`);
    changes.set(path, text);
    return text;
  };
  put(checkpointPath(publication.file.name), publication.file.document);
  const rows = Array.from(publication.conversations, ([id, written]) =>
    rowFor(id, parseDocument(put(conversationPath(id), written))),
  );
  const updatedAt = newestTime(rows.map((row) => row.updatedAt));
  return changes.set(INDEX_FILE, indexAfter(tree, { rows, updatedAt }));
}

function validate(tree: Tree, conversations: string[], session: string, warnings: string[]): void {
  const findings = validateTree(tree, { conversations, session });
  const described = (wanted: (level: string, path: string) => boolean): string[] =>
    findings
      .filter(({ level, path }) => wanted(level, path))
      .map((each) => describeFinding(tree, each));
  const errors = described((level) => level === "error");
  if (errors.length > 0) invalid("the documents are not valid", errors);
  const details = described((_, path) => path !== INDEX_FILE);
  if (details.length > 0) {
    throw new Refusal("request-review-required", "the documents' wording needs review", {
      details,
    });
  }
  warnings.push(...described((_, path) => path === INDEX_FILE));
}
