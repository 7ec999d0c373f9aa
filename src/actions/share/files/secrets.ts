import { listIndex } from "../../../git/listings.js";
import type { Repository } from "../../../git/repository.js";
import { key } from "../../../log/keys.js";
import type { Log } from "../../../log/log.js";
import { createRedactor } from "../../../redaction/redactor.js";
import { unique } from "../../../support/lists.js";
import { decodeText, detectEncoding } from "../../../support/text.js";
import type { Present } from "../../../worktree/present.js";
import { Filters } from "../../../worktree/rescue/filters.js";
import { isFileOrLink, nameOf, pathOf, WorkTree } from "../../../worktree/rescue/work-tree.js";

const ENVIRONMENT_FILE = /^\.env(rc)?($|[._-])|\.env$/i;
// These are made to be committed. Their content is still searched.
const EXAMPLE = /[._-](example|sample|template|dist)$/i;
const KEY_FILE =
  /\.(pem|key|p8|p12|pfx|pkcs12|jks|keystore|keytab|ppk|kdbx)$|^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)|^([._]netrc|\.pgpass|\.htpasswd|\.git-credentials|secring\.gpg)$/i;
// What editors, file managers and people add to the name of a copy.
const BACKUP = /^#|(~|#| ?\d+| \(\d+\)| copy|[._-](bak|backup|old|orig|save|copy|tmp|sw[op])?)$/gi;
const ID = /(?<![a-z])[k-z]{16}(?![a-z])/g;

/** Gives the reason why a file should not leave the machine unasked. A deleted one has no content. */
export type SecretFinder = (name: string, content?: Buffer) => Promise<string | undefined>;

/** `names` are all the files that it will be asked about. */
export async function secretFinder(
  log: Log,
  present: Present,
  names: readonly string[],
): Promise<SecretFinder> {
  const findIn = secretKinds(log.repo);
  const whyNotCommitted = await keptOutOfCommits(present, names);
  return async (name, content) => {
    const path = pathOf(name);
    const inName = findIn([path]);
    if (inName) return `its name holds a secret: ${inName}`;
    if (!content) return undefined;
    const reason = kindOfFile(path) ?? (await whyNotCommitted(name));
    if (reason) return reason;
    const texts = readingsOf(content);
    if (texts.some(quotesTheLog)) return "it may hold private checkpoints";
    const found = findIn(texts);
    if (found) return `it holds a secret: ${found}`;
    const id = await privateIdIn(log, texts);
    return id && `it may quote ${id}, a private or forgotten checkpoint`;
  };
}

function secretKinds(repo: Repository): (texts: string[]) => string {
  const kinds = new Set<string>();
  const { secrets } = createRedactor(repo, { onRedaction: (kind) => void kinds.add(kind) });
  return (texts) => {
    kinds.clear();
    for (const text of texts) secrets(text);
    return [...kinds].join(", ");
  };
}

function kindOfFile(path: string): string | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (EXAMPLE.test(name) && !KEY_FILE.test(name)) return undefined;
  if (ENVIRONMENT_FILE.test(name)) return "an environment file";
  if (KEY_FILE.test(name)) return "a key file";
  const original = name.replace(BACKUP, "");
  return original === name ? undefined : kindOfFile(original);
}

/** The user's own rules for commits also say what must not leave as it is on disk. */
async function keptOutOfCommits(
  { repo, status }: Present,
  names: readonly string[],
): Promise<(name: string) => Promise<string | undefined>> {
  const index = await listIndex(repo);
  const [tree, filters] = [new WorkTree(repo), new Filters(repo, names)];
  const untracked = new Set(
    status.items.flatMap((item) => (item.status === "??" ? nameOf(item.path, item.pathBytes) : [])),
  );
  return async (name) => {
    const isSeen = index.has(name) || untracked.has(name);
    if (!isSeen && isFileOrLink(tree.stat(name))) return "git ignores it now";
    // A filter may encrypt the file, as git-crypt does, or strip something from it.
    const driver = !(await filters.isLfs(name)) && (await filters.driverOf(name));
    return driver ? `a commit would pass it through the filter '${driver}'` : undefined;
  };
}

/** Saved output of `log`, `show`, `resume` or `render` gives the ids of the checkpoints in it. */
async function privateIdIn(log: Log, texts: string[]): Promise<string | undefined> {
  for (const id of unique(texts.flatMap((text) => text.match(ID) ?? []))) {
    const keys = [key.id(id), key.listed];
    if (log.records.rows({ keys }).next().done) continue;
    if (!(await log.first({ keys: [key.id(id), key.shareable] }))) return id;
  }
  return undefined;
}

/** A binary file can pass for UTF-16, so its bytes are searched as well. */
function readingsOf(content: Buffer): string[] {
  if (!content.includes(0)) return [decodeText(content)];
  const isWide = detectEncoding(content).encoding.startsWith("utf-16");
  return [content.toString("latin1"), ...(isWide ? [decodeText(content)] : [])];
}

/** An export and a rendered snapshot.md are both verbatim, and both tend to lie in the work tree. */
const quotesTheLog = (text: string): boolean =>
  /^# v\d git bundle\n/.test(text) || /^<!-- git-checkpoint snapshot ids=/m.test(text);
