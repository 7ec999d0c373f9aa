import { join } from "node:path";
import * as v from "valibot";
import { describePath } from "../../../entry/describe.js";
import type { Entry } from "../../../entry/schema.js";
import { writeChain } from "../../../git/commit-chain.js";
import { blobId, formatSignature } from "../../../git/object-format.js";
import { isInside } from "../../../git/paths.js";
import type { Repository } from "../../../git/repository.js";
import { UserError } from "../../../support/errors.js";
import { isObject, tryParseJson } from "../../../support/json.js";
import { formatBytes, truncate } from "../../../support/text.js";
import { CommitFiles } from "../../../worktree/rescue/commit-files.js";
import type { DiskVersion, SavedFile } from "../../../worktree/rescue/manifest.js";
import { rescueSettings } from "../../../worktree/rescue/settings.js";
import { isSafeName, MODE, parentOf, pathOf } from "../../../worktree/rescue/work-tree.js";

// Files travel in one commit with no parent. Its tree is flat: `files.json` lists them, and each
// content is named by its own id. No name of a user's file is ever a name in a git tree, so the
// trees need no checking, and a checkout of the commit can do no harm.

/** A checkpoint's files, ready to travel or just arrived. */
export interface Parcel {
  files: SavedFile[];
  /** By blob id. */
  contents: Map<string, Buffer>;
}

const LIST = "files.json";
const FORMAT = 1;
const MAX_LIST_BYTES = 2 ** 24;
const MAX_NAME_BYTES = 4096;

// Like git, a file takes the receiver's usual permissions, unless only its owner could read it.
const OWNER_ONLY = [0o400, 0o500, 0o600, 0o700];

export function asSent({ mode, oid, permissions = 0 }: DiskVersion, size: number): DiskVersion {
  return { mode, oid, size, ...(OWNER_ONLY.includes(permissions) && { permissions }) };
}

export const sizeOf = ({ files }: Parcel): number =>
  files.reduce((total, { work }) => total + (work?.size ?? 0), 0);

/** Writes the commit, and returns it. The same files of the same checkpoint give the same one. */
export async function writeParcel(repo: Repository, entry: Entry, parcel: Parcel): Promise<string> {
  const list = { format: FORMAT, checkpoint: entry.id, files: parcel.files };
  const commit = await writeChain(repo, null, [
    {
      subject: `Uncommitted files of ${entry.id}`,
      signature: formatSignature(repo.author(), entry.createdAt),
      files: [[LIST, Buffer.from(`${JSON.stringify(list, null, 2)}\n`)], ...parcel.contents],
    },
  ]);
  return commit as string;
}

/** Reads a commit that anyone may have written, for use in `repo`. It throws at the first fault. */
export async function readParcel(
  repo: Repository,
  from: Repository,
  { commit, id }: { commit: string; id: string },
): Promise<Parcel> {
  const { maxFiles, maxFileSize, maxSize } = rescueSettings(repo);
  if (from.layout.objectFormat !== repo.layout.objectFormat) {
    throw new UserError(`they are from a ${from.layout.objectFormat} repository, and this is not`, {
      hint: "import them into a clone of the repository that they came from",
    });
  }
  const files = await readList(from, commit, id);
  if (files.length > maxFiles) throw tooMuch(`there are ${files.length}`, "rescueMaxFiles");
  checkNames(repo, files);
  const tree = new CommitFiles(from, commit);
  const contents = new Map<string, Buffer>();
  let total = 0;
  for (const file of files) {
    const { name, work } = file;
    if (!work) continue;
    // Content must come with the list, or it could name something that only this clone has.
    const isThere = (await tree.get(work.oid))?.oid === work.oid;
    const blob = isThere ? await from.objects.read(work.oid, maxFileSize) : null;
    if (blob && blob.size > maxFileSize)
      throw tooMuch(`${quoted(name)} is ${formatBytes(blob.size)}`, "rescueMaxFileSize");
    if (!blob || blobId(repo, blob.content) !== work.oid)
      throw malformed(`the content of ${quoted(name)} is missing or damaged`);
    if ((total += blob.size) > maxSize)
      throw tooMuch(`they come to over ${formatBytes(maxSize)}`, "rescueMaxSize");
    file.work = asSent(work, blob.size);
    contents.set(work.oid, blob.content);
  }
  return { files, contents };
}

async function readList(from: Repository, commit: string, id: string): Promise<SavedFile[]> {
  const blob = await from.objects.read(`${commit}:${LIST}`, MAX_LIST_BYTES);
  const list = tryParseJson(String(blob?.content));
  if (isObject(list) && typeof list.format === "number" && list.format > FORMAT) {
    throw new UserError(`they have format ${list.format}`, { hint: "upgrade git-checkpoint" });
  }
  const version = v.nullable(
    v.object({
      mode: v.picklist(Object.values(MODE)),
      oid: v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)),
      permissions: v.optional(v.number()),
    }),
  );
  const schema = v.object({
    checkpoint: v.literal(id),
    files: v.pipe(
      v.array(v.object({ name: v.string(), work: version, base: version })),
      v.nonEmpty(),
    ),
  });
  // Parsing drops every other field, such as a staged version whose content did not come.
  const parsed = v.safeParse(schema, list, { abortEarly: true });
  if (!parsed.success) throw malformed("their list is malformed, or is another checkpoint's");
  return parsed.output.files;
}

function checkNames(repo: Repository, files: readonly SavedFile[]): void {
  const { gitDir, commonDir } = repo.layout;
  // A git directory need not be called `.git`.
  const isInGitDir = (name: string): boolean =>
    [gitDir, commonDir].some(
      (folder) =>
        !isInside(folder, repo.root) &&
        isInside(folder.toLowerCase(), join(repo.root, pathOf(name)).toLowerCase()),
    );
  const seen = new Set<string>();
  const written = new Set(files.flatMap(({ name, work }) => (work ? name : [])));
  for (const { name, work } of files) {
    // Each character stands for one byte. A wider one would be cut down, perhaps to a dot or a slash.
    const isBytes = name.length <= MAX_NAME_BYTES && !/[^\u0001-\u00ff]/.test(name);
    if (!isBytes || !isSafeName(name) || isInGitDir(name))
      throw malformed(`${quoted(name)} is not a path inside the work tree`);
    if (seen.has(name)) throw malformed(`${quoted(name)} is listed twice`);
    seen.add(name);
    for (let above = parentOf(name); work && above !== ""; above = parentOf(above)) {
      if (written.has(above)) throw malformed(`${quoted(name)} is inside a file or a link`);
    }
  }
}

const quoted = (name: string): string => `'${truncate(describePath(pathOf(name)), 100)}'`;

const malformed = (fault: string): UserError =>
  new UserError(fault, { hint: "ask their author to send them again" });

const tooMuch = (fact: string, setting: string): UserError =>
  new UserError(`${fact}, which is past checkpoint.${setting}`, {
    hint: "raise that setting to take them",
  });
