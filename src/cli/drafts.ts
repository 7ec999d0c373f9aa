import { dirname, resolve } from "node:path";
import { MAX_RECORD_BYTES } from "../entry/limits.js";
import { makeSharedFolder } from "../git/permissions.js";
import type { Repository } from "../git/repository.js";
import { childrenOf } from "../stores/contents.js";
import { storePath } from "../stores/paths.js";
import { writeFileAtomic } from "../support/atomic-write.js";
import { errorText, NegativeAnswer, UserError } from "../support/errors.js";
import { readIfExists, tryUnlink } from "../support/files.js";
import { looksBinary } from "../support/binary.js";
import { decodeText } from "../support/text.js";
import { localDate, localSeconds } from "../support/time.js";
import type { Context } from "./context.js";
import { edit, findEditor } from "./editor.js";
import { isEmptyMessage, readMessage, type Message } from "./message-text.js";

export interface MessageFlags {
  edit?: boolean;
  file?: string;
}

interface Start {
  template: string;
  /** Whether a template that comes back unchanged cancels the save. */
  mustChange: boolean;
}

const cancelled = (why: string): NegativeAnswer =>
  new NegativeAnswer(`the message ${why}, so nothing was saved`);

/** Gets a message from a file or the editor. What was typed stays on disk until `use` succeeds. */
export async function withDraft<Result>(
  context: Context,
  { edit: edits, file }: MessageFlags,
  { template, mustChange }: Start,
  use: (message: Message) => Promise<Result>,
): Promise<Result> {
  const repo = await context.repo();
  const given = file === undefined ? undefined : decodeText(context.read(file, MAX_RECORD_BYTES));
  if (looksBinary(given ?? ""))
    throw new UserError(`'${file}' is not text`, { hint: "give a Markdown or text file" });
  const folder = storePath(repo, "drafts");
  const kept = file !== undefined && dirname(resolve(file)) === folder ? resolve(file) : undefined;
  const save = async (text: string): Promise<Result> => {
    const message = readMessage(text);
    if (isEmptyMessage(message)) throw cancelled("is empty");
    const result = await use(message);
    if (kept) tryUnlink(kept);
    return result;
  };
  if (!edits) return save(given ?? "");

  const editor = await findEditor(repo);
  const earlier = childrenOf(folder).filter((path) => path !== kept && path.endsWith(".md"));
  const path = kept ?? (await writeDraft(repo, given ?? template));
  const typed = (): string => decodeText(readIfExists(path) ?? Buffer.alloc(0));
  const isUnchanged = (): boolean => !kept && typed() === (given ?? template);
  try {
    await edit(repo, editor, path);
    if (mustChange && given === undefined && isUnchanged()) throw cancelled("was not edited");
    const result = await save(typed());
    tryUnlink(path);
    for (const other of earlier.slice(-3))
      repo.reporter.warn(`the draft '${other}' was never saved`, "save it with -F, or delete it");
    return result;
  } catch (error) {
    if (isUnchanged() || isEmptyMessage(readMessage(typed()))) tryUnlink(path);
    else throw withDraftNamed(error, path);
    throw error;
  }
}

async function writeDraft(repo: Repository, text: string): Promise<string> {
  const now = new Date();
  const name = `${localDate(now)}-${localSeconds(now).replaceAll(":", "")}-${process.pid}.md`;
  const path = storePath(repo, "drafts", name);
  await repo.ensureExists();
  makeSharedFolder(repo, dirname(path));
  writeFileAtomic(path, text, { mode: 0o600, durable: false });
  return path;
}

function withDraftNamed(cause: unknown, path: string): UserError {
  const error = cause instanceof UserError ? cause : new UserError(errorText(cause), { cause });
  const hint = `your text is kept: run the command again with -F '${path}'`;
  return Object.assign(error, { hint: error.hint ? `${error.hint}; ${hint}` : hint });
}
