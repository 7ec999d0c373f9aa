import { rmSync } from "node:fs";
import type { Repository } from "../git/repository.js";
import { errorCode } from "../support/errors.js";
import { readIfExists } from "../support/files.js";
import { unique } from "../support/lists.js";
import { decodeText } from "../support/text.js";
import { childrenOf, filesAt, rootsOf } from "./contents.js";
import { STORES, type StoreName } from "./list.js";
import type { Needles } from "./store.js";

/** Tells whether bytes hold any of some texts: in any encoding or line ending, or inside JSON. */
export function matcherOf(texts: readonly string[]): (bytes: Buffer) => boolean {
  const plain = texts.flatMap((text) => [text, text.replace(/\r?\n/g, "\r\n")]);
  const escape = (text: string): string => JSON.stringify(text).slice(1, -1);
  const forms = unique([...plain, ...plain.map(escape), ...plain.map(escape).map(escape)]);
  return (bytes) => {
    const decoded = decodeText(bytes);
    return forms.some((form) => decoded.includes(form) || bytes.includes(form));
  };
}

/** The files or folders that a purge deletes from a store. Empty when its purge is supplied. */
export function holding(repo: Repository, name: StoreName, needles: Needles): string[] {
  const { purge } = STORES[name];
  if (purge === "whole") return rootsOf(repo, name);
  if (typeof purge === "string" || needles[purge.holding].length === 0) return [];
  const holds = matcherOf(needles[purge.holding]);
  const fileHolds = (file: string): boolean => {
    try {
      return holds(readIfExists(file) ?? Buffer.alloc(0));
    } catch (error) {
      // In a shared repository, another user's cache is closed to us and must not stop the purge.
      const isClosed = errorCode((error as Error).cause) === "EACCES";
      if (!isClosed || STORES[name].kind !== "cache") throw error;
      return false;
    }
  };
  return rootsOf(repo, name)
    .flatMap(purge.deletes === "files" ? filesAt : childrenOf)
    .filter((part) => filesAt(part).some(fileHolds));
}

/** Deletes what `holding` finds, and returns how many files or folders that was. */
export function purge(repo: Repository, name: StoreName, needles: Needles): number {
  const parts = holding(repo, name, needles);
  for (const part of parts) rmSync(part, { recursive: true, force: true });
  return parts.length;
}
