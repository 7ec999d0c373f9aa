import { basename, dirname } from "node:path";
import { CHECKPOINT_NAME, CONVERSATION_ID } from "../../entry/fields/conversation.js";
import { completeEntry, createdTime } from "../../entry/record.js";
import type { Entry } from "../../entry/schema.js";
import { Catalog } from "../../formats/conversations/catalog.js";
import {
  checkpointId,
  contentFromDocuments,
  type CheckpointFile,
} from "../../formats/conversations/entry-content.js";
import {
  checkpointPath,
  conversationPath,
  INDEX_FILE,
  SESSIONS,
} from "../../formats/conversations/paths.js";
import { requireNoMarker } from "../../formats/conversations/recovery.js";
import { Tree } from "../../formats/conversations/tree.js";
import { latestCheckpoint } from "../../formats/conversations/validate/conversation.js";
import { importedId } from "../../formats/notes/identity.js";
import { openLog } from "../../log/log.js";
import { toIncoming } from "../../log/merge.js";
import { localTimestamp } from "../../support/time.js";
import {
  fieldOf,
  isTimestamp,
  listOf,
  type Document,
} from "../../threads/conversations/document.js";
import type { Job, Plan, Source } from "./plan.js";

const FORMAT = "conversations";

/** The conversation root that a path is, or whose index or conversation it is. */
function rootOf(path: string): string {
  if (basename(path) === INDEX_FILE) return dirname(path);
  return basename(path) === "CONVERSATION.md" ? dirname(dirname(path)) : path;
}

export function isScratchFolder(path: string): boolean {
  const tree = new Tree(rootOf(path), rootOf(path));
  const holds = (file: string): boolean => tree.managed(file) !== null;
  if (tree.root !== path) return holds(tree.within(path));
  return (
    holds(INDEX_FILE) ||
    tree.list(SESSIONS).some((name) => holds(checkpointPath(name))) ||
    tree.list("").some((name) => holds(conversationPath(name)))
  );
}

/** What will be one entry: a checkpoint, the conversations that it left, or both. */
interface Found {
  id: string;
  path: string;
  createdAt: string;
  file?: CheckpointFile;
  conversations: Map<string, string>;
}

/** Finds the checkpoints and conversations of a root that the log lacks. */
export async function planScratch(job: Job, source: Pick<Source, "name" | "path">): Promise<Plan> {
  const { repo, options } = job;
  const tree = new Tree(repo.root, rootOf(source.path));
  requireNoMarker(tree);
  const catalog = await Catalog.open(await openLog(repo), tree);
  const plan = { format: FORMAT, present: 0, passedOver: [] as Plan["passedOver"] };
  const passOver = (path: string, reason: string): void =>
    void plan.passedOver.push({ what: tree.label(path), reason });
  const unknownFile = (path: string): Document | null => {
    const document = tree.managed(path);
    if (!document && tree.document(path)) passOver(path, "it is not a managed file");
    return document && !catalog.accountsFor(document) ? document : null;
  };
  const dated = (...times: string[]): string =>
    times.find(isTimestamp) ?? localTimestamp(options.date ?? new Date());

  const found = new Map<string, Found>();
  const forgotten = new Set<string>();
  for (const name of tree.list(SESSIONS)) {
    const path = checkpointPath(name);
    const document = unknownFile(path);
    if (!document) {
      plan.present += Number(tree.managed(path) !== null);
      continue;
    }
    const file = { name, document: document.text };
    const id = checkpointId(repo, file);
    if (!CHECKPOINT_NAME.test(name)) passOver(path, "it is not named as a checkpoint");
    else if (!listOf(document, "conversations").some((each) => CONVERSATION_ID.test(each))) {
      passOver(path, "it lists no conversation");
    } else if (catalog.knows(id)) {
      forgotten.add(path);
      plan.present++;
    } else {
      const named = name.replace(/^(.{13})(..)(.{5})(..).*/, "$1:$2:$3:$4");
      const createdAt = dated(fieldOf(document, "created_at"), named);
      found.set(path, { id, path, createdAt, file, conversations: new Map() });
    }
  }

  for (const id of tree.list("")) {
    const path = conversationPath(id);
    const document = unknownFile(path);
    if (!document) continue;
    const latest = latestCheckpoint(tree, id, document) ?? "";
    if (!CONVERSATION_ID.test(id)) passOver(path, "its folder is not named as a conversation");
    else if (forgotten.has(latest)) passOver(path, "its checkpoint was purged, so delete the file");
    else if (found.has(latest)) found.get(latest)?.conversations.set(id, document.text);
    else {
      found.set(path, {
        id: importedId(FORMAT, repo.author(), `${id}\n${document.text}`),
        path,
        createdAt: dated(fieldOf(document, "updated_at")),
        conversations: new Map([[id, document.text]]),
      });
    }
  }

  const seen = catalog.entriesOnDisk();
  const toEntry = ({ id, path, createdAt, file, conversations }: Found): Entry =>
    completeEntry({
      ...contentFromDocuments(file, conversations, seen),
      ...{ id, createdAt, author: repo.author() },
      ...(options.private && { private: true }),
      imported: { format: FORMAT, source: tree.label(path) },
    });
  // A name with a suffix sorts before the name that it collided with.
  const candidates = [...found.values()]
    .sort((a, b) => createdTime(a) - createdTime(b) || a.path.length - b.path.length)
    .map(toEntry)
    .map((record) => {
      const { id, title, createdAt } = record;
      return {
        ...toIncoming({ record }),
        taken: { id, title, createdAt, private: !!record.private },
      };
    });
  return { ...plan, candidates };
}
