import { createHash } from "node:crypto";
import type { Person, Repository } from "./repository.js";

export interface TreeItem {
  /** `100644` for a file, `40000` for a tree. */
  mode: string;
  name: string;
  oid: string;
}

export const FILE_MODE = "100644";
export const TREE_MODE = "40000";

/** The id that git would give these bytes, so that they compare with commits without a read. */
export function blobId(repo: Repository, content: Buffer): string {
  return objectId(repo, "blob", content);
}

export function objectId(repo: Repository, type: "blob" | "tree", content: Buffer): string {
  const hash = createHash(repo.layout.objectFormat);
  return hash.update(`${type} ${content.length}\0`).update(content).digest("hex");
}

/** Reads a raw tree. Names are Latin-1, so that any bytes survive being written back. */
export function parseTree(tree: { oid: string; content: Buffer }): TreeItem[] {
  const { content } = tree;
  const items: TreeItem[] = [];
  for (let at = 0; at < content.length;) {
    const space = content.indexOf(32, at);
    const nul = content.indexOf(0, space);
    if (space < 0 || nul < 0) break;
    const end = nul + 1 + tree.oid.length / 2;
    const mode = content.toString("latin1", at, space);
    const name = content.toString("latin1", space + 1, nul);
    items.push({ mode, name, oid: content.toString("hex", nul + 1, end) });
    at = end;
  }
  return items;
}

/** For the trees that isomorphic-git cannot build: SHA-256 ones, and those with odd names. */
export function formatTree(items: readonly TreeItem[]): Buffer {
  const sortName = ({ mode, name }: TreeItem): string => (mode === TREE_MODE ? `${name}/` : name);
  const sorted = items.toSorted((a, b) => (sortName(a) < sortName(b) ? -1 : 1));
  return Buffer.concat(
    sorted.flatMap(({ mode, name, oid }) => [
      Buffer.from(`${mode} ${name}\0`, "latin1"),
      Buffer.from(oid, "hex"),
    ]),
  );
}

/** A commit's author or committer line, in a form that `git fsck` accepts whatever went in. */
export function formatSignature({ name, email }: Person, timestamp: string): string {
  const clean = (text: string): string =>
    text.replace(/[<>\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, "").trim();
  const seconds = Math.max(0, Math.floor(Date.parse(timestamp) / 1000) || 0);
  const offset = /[+-](0\d|1[0-3]):[0-5]\d$/.exec(timestamp)?.[0].replace(":", "") ?? "+0000";
  return `${clean(name) || "unknown"} <${clean(email)}> ${seconds} ${offset}`;
}

export interface CommitParts {
  tree: string;
  parent: string | null;
  /** From `formatSignature`. */
  signature: string;
  subject: string;
}

/** For the commits that isomorphic-git cannot build, such as SHA-256 ones. */
export function formatCommit({ tree, parent, signature, subject }: CommitParts): Buffer {
  const parentLine = parent ? `parent ${parent}\n` : "";
  return Buffer.from(
    `tree ${tree}\n${parentLine}author ${signature}\ncommitter ${signature}\n\n${subject}\n`,
  );
}

export function firstParent(commit: Buffer): string | null {
  return /^tree \w+\nparent (\w+)\n/.exec(commit.toString("latin1", 0, 160))?.[1] ?? null;
}

/** The first paragraph of a commit's message on one line, as `git log --format=%s` gives it. */
export function commitSubject(commit: Buffer): string {
  const split = commit.indexOf("\n\n");
  if (split < 0) return "";
  const encoding = /^encoding (.+)$/m.exec(commit.toString("latin1", 0, split))?.[1];
  const message = decodeMessage(commit.subarray(split + 2), encoding);
  const paragraph = message.trimStart().split(/\r?\n[ \t]*\r?\n/, 1)[0] ?? "";
  return paragraph.trim().replace(/\r?\n/g, " ");
}

function decodeMessage(bytes: Buffer, encoding: string | undefined): string {
  try {
    return encoding ? new TextDecoder(encoding).decode(bytes) : bytes.toString();
  } catch {
    return bytes.toString();
  }
}
