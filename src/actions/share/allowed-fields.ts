import { isObject } from "../../support/json.js";

/**
 * What happens to a field on its way to a remote. A field that is not named here, at any depth,
 * stays behind. The policy of a list applies to each of its members.
 */
export type Policy =
  /** Free text, which is redacted. */
  | "text"
  /** Ids, hashes, times, numbers and fixed words, which the schema has checked. */
  | "as-is"
  /** Stays behind. It is named to show that this was decided. */
  | "never"
  /** Text that needs more than redaction. */
  | Rewriter
  | { readonly [field: string]: Policy };

type Rewriter = (text: string, redact: (text: string) => string) => string;

const all = (policy: Policy, ...names: string[]): Record<string, Policy> =>
  Object.fromEntries(names.map((name) => [name, policy]));

// Git's error messages hold paths.
const withoutDetail = (): string => "unavailable";
const withoutRoot: Rewriter = (document, redact) =>
  redact(document.replace(/^project_root:.*$/m, "project_root: ."));
// A conversation's id must stay a valid file name.
const asSlug: Rewriter = (id, redact) => (redact(id).match(/[a-z\d]+/g) ?? []).join("-");

const comparison = {
  ref: "text",
  ...all("as-is", "oid", "ahead", "behind"),
  error: withoutDetail,
} as const;

const git: Policy = {
  ...all("text", "branch", "subject", "operation"),
  ...all("as-is", "head", "changesOmitted", "ownHead"),
  cut: { ...all("as-is", "at", "commit"), from: "text" },
  upstream: comparison,
  comparisons: comparison,
  changes: { ...all("text", "status", "path", "from"), files: "as-is" },
  counts: all("as-is", "modified", "staged", "untracked", "conflicted"),
  unavailable: all(withoutDetail, "changes", "subject", "head", "branch"),
  worktree: "never",
};

const conversation: Policy = {
  id: asSlug,
  ...all("as-is", "status", "parents", "depth"),
  ...all("text", "title", "lead", "waitingFor", "intent", "next", "done", "abandon"),
  ...all("text", "decisions", "changes", "questions", "artifacts", "document"),
  items: { ...all("text", "subject", "detail"), state: "as-is" },
  evidence: {
    ...all("text", "claim", "source", "reproduce", "result", "limits"),
    ...all("as-is", "basis", "checked"),
  },
  fluent: all("text", "draftIds", "workItemIds", "notes"),
  marks: { state: "as-is", refs: "text" },
  base: "never",
};

export const CONTENT: Record<string, Policy> = {
  ...all("text", "title", "session", "project", "phase", "status"),
  // The lists are named here on purpose, so that a new one stays private until it is added.
  ...all("text", "findings", "decisions", "next", "questions", "lessons", "context"),
  finished: "text",
  ...all("text", "issues", "routing", "patterns", "cost"),
  ...all("as-is", "nextInferred", "bestAvailable", "coverage", "reason", "pinned"),
  changed: all("text", "layer", "state"),
  agent: { ...all("text", "name", "model"), sessionId: "never" },
  tokens: all("as-is", "input", "output", "cacheRead", "cacheWrite", "total"),
  conversations: conversation,
  checkpointFile: { name: "as-is", document: withoutRoot },
  // The digest is a hash of words that may be private.
  ...all(
    { ...all("as-is", "kind", "entry", "index", "everywhere"), digest: "never" },
    "retires",
    "retiresNotes",
  ),
  savepoint: {
    ...all("text", "version", "category", "function", "timestamp", "keywords", "context"),
    ...all("text", "importance", "confidence", "influence", "body"),
  },
  ...all("never", "private", "responsePrivate"),
};

export const HEADER: Record<string, Policy> = {
  ...all("as-is", "format", "id", "kind", "createdAt", "listedAt"),
  author: all("text", "name", "email"),
};

export const ENTRY: Record<string, Policy> = {
  ...HEADER,
  ...CONTENT,
  ...all("as-is", "sessionId", "titleInferred"),
  automatic: "text",
  git,
  imported: { ...all("text", "format", "dateInferred"), ...all("never", "source", "text") },
  // A response that goes is described again, since the original's hash would confirm a guess at it.
  ...all("never", "responseInfo", "fingerprint", "rescue", "activity", "sessionFrom"),
};

export const LINK: Record<string, Policy> = {
  ...HEADER,
  ...all("as-is", "commit", "entries", "patchIds", "authored"),
  combined: all("as-is", "base", "patchIds", "entries", "commits"),
  replaces: "never",
};

export const TOMBSTONE: Record<string, Policy> = { ...HEADER, ...all("as-is", "target", "purge") };

/** Redacts the text of one field, which is named by its dotted path. */
export type RedactField = (text: string, field: string) => string;

/** A copy of a value with only what a policy allows. Undefined when that is nothing. */
export function allowedCopy(
  value: unknown,
  policy: Policy,
  redact: RedactField,
  path = "",
): unknown {
  if (policy === "never") return undefined;
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((member) => allowedCopy(member, policy, redact, path));
  if (typeof policy !== "object") {
    if (policy === "as-is") return isObject(value) ? undefined : value;
    if (typeof value !== "string") return undefined;
    return policy === "text" ? redact(value, path) : policy(value, (text) => redact(text, path));
  }
  if (!isObject(value)) return undefined;
  const fields = Object.entries(value).flatMap(([name, member]) => {
    const inner = Object.hasOwn(policy, name) ? policy[name] : undefined;
    const copy = inner && allowedCopy(member, inner, redact, path ? `${path}.${name}` : name);
    return copy === undefined ? [] : [[name, copy] as const];
  });
  return Object.fromEntries(fields);
}
