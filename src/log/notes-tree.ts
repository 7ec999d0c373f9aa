import { FILE_MODE, parseTree, TREE_MODE, type TreeItem } from "../git/object-format.js";
import type { ObjectWriter } from "../git/object-writer.js";
import type { Repository } from "../git/repository.js";
import { groupBy } from "../support/lists.js";

/** Gives a commit's new note from its old one. Empty means no note. */
export type NoteEdit = (old: string) => string;

// Git reads any mix of flat and sharded notes. A level that has this many takes new ones in
// subtrees, so that the trees rewritten for one note stay small however many there are.
const MAX_FLAT = 32;
// A larger flat level, which only another tool writes, is sharded once.
const SHARD_FROM = 1024;

export class NotesDamaged extends Error {}

interface Tools {
  repo: Repository;
  writer: ObjectWriter;
}

/** Edits notes below a tree, by what remains of each commit's hash. Returns the tree's items. */
export async function editNotes(
  tools: Tools,
  items: TreeItem[],
  edits: ReadonlyMap<string, NoteEdit>,
): Promise<TreeItem[]> {
  const nameLength = [...edits.keys()][0]?.length;
  const isNote = ({ mode, name }: TreeItem): boolean =>
    mode !== TREE_MODE && name.length === nameLength;
  const pushedDown = items.length >= SHARD_FROM ? items.filter(isNote) : [];
  const kept = pushedDown.length > 0 ? items.filter((item) => !isNote(item)) : items;
  const level = new Map(kept.map((item) => [item.name, item]));
  const sharded = items.length >= MAX_FLAT || items.some(({ mode }) => mode === TREE_MODE);
  const below = groupBy(pushedDown, ({ name }) => name.slice(0, 2));
  const deeper = new Map<string, Map<string, NoteEdit>>(
    [...below.keys()].map((at) => [at, new Map()]),
  );
  for (const [name, edit] of edits) {
    const shard = name.slice(0, 2);
    if (level.has(name) || !sharded) await editNote(tools, level, name, edit);
    else
      deeper.set(
        shard,
        (deeper.get(shard) ?? new Map<string, NoteEdit>()).set(name.slice(2), edit),
      );
  }
  for (const [name, inner] of deeper) {
    const moved = (below.get(name) ?? []).map((item) => ({ ...item, name: item.name.slice(2) }));
    const existing = await readTree(tools.repo, level.get(name)?.oid);
    const subtree = await editNotes(tools, [...existing, ...moved], inner);
    if (subtree.length === 0) level.delete(name);
    else
      level.set(name, {
        mode: TREE_MODE,
        name,
        oid: await tools.writer.writeTree(subtree),
      });
  }
  return [...level.values()];
}

async function editNote(
  { repo, writer }: Tools,
  level: Map<string, TreeItem>,
  name: string,
  edit: NoteEdit,
): Promise<void> {
  const existing = level.get(name);
  const blob = existing && (await repo.objects.read(existing.oid));
  if (existing && !blob) throw new NotesDamaged(`the note ${existing.oid} is missing`);
  const old = blob?.content.toString() ?? "";
  const text = edit(old);
  if (text === "") level.delete(name);
  else if (text !== old) {
    level.set(name, { mode: FILE_MODE, name, oid: await writer.writeBlob(Buffer.from(text)) });
  }
}

export async function readTree(repo: Repository, name: string | undefined): Promise<TreeItem[]> {
  if (name === undefined) return [];
  const tree = await repo.objects.read(name);
  if (tree?.type !== "tree") throw new NotesDamaged(`the notes tree ${name} is missing`);
  return parseTree(tree);
}
