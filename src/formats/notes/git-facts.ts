import type { Change, ChangeCounts, GitInput } from "../../entry/fields/git.js";
import { MAX_LISTED_CHANGES } from "../../entry/limits.js";
import { fenceOpenedBy, FenceScanner } from "../../markdown/fences.js";
import { defined } from "../../support/json.js";
import { labelled, labelsIn } from "./labels.js";

const UNSTATED = "the imported file does not state it";

/** The git state that a note wrote down. What it leaves out is unavailable, not clean or unborn. */
export function gitFactsIn(text: string): GitInput | undefined {
  const labels = labelsIn(text);
  const plain = (...names: string[]): string =>
    (labelled(labels, ...names) ?? "").slice(0, 1000).replaceAll("`", "").trim();
  const place = plain("branch", "current branch");
  const branch = /^(?!(?:detached|none|n\/a)(?:\s|$))[^\s(<]+/i.exec(place)?.[0];
  const [, head, words = ""] =
    /^([\da-f]{7,64})\b[-–—: ]*(.*)/i.exec(plain("head", "last commit", "base commit")) ?? [];
  if (!branch && !head) return undefined;
  const changes = changesIn(text);
  const counts = countsIn(plain("working tree", "working directory"));
  const unavailable = {
    ...(!branch && !/detached/i.test(place) && { branch: UNSTATED }),
    ...(!head && { head: UNSTATED }),
    ...(!counts && changes.length === 0 && { changes: UNSTATED }),
  };
  return defined({
    branch: branch ?? null,
    head: head?.toLowerCase() ?? null,
    subject: words.replace(/^\((.*)\)$/, "$1") || null,
    changes: changes.slice(0, MAX_LISTED_CHANGES),
    changesOmitted: Math.max(0, changes.length - MAX_LISTED_CHANGES) || undefined,
    counts,
    unavailable: Object.keys(unavailable).length > 0 ? unavailable : undefined,
  });
}

function countsIn(text: string): ChangeCounts | undefined {
  const count = (name: string): number =>
    Number(new RegExp(String.raw`\b(\d{1,9}) ${name}`, "i").exec(text)?.[1] ?? 0);
  const counts = {
    modified: count("modified"),
    staged: count("staged"),
    untracked: count("untracked"),
    conflicted: count("conflicted"),
  };
  return /^clean\.?$/i.test(text) || Object.values(counts).some(Boolean) ? counts : undefined;
}

/** The lines of `git status --short` in the first fence after "Changed files". */
function changesIn(text: string): Change[] {
  const lines = text.split("\n");
  const label = lines.findIndex((line) => /changed files/i.test(line));
  const opening = lines.findIndex((line, at) => at > label && fenceOpenedBy(line, "loose"));
  if (label < 0 || opening < 0) return [];
  const margin = lines[opening]?.search(/\S/) ?? 0;
  const changes: Change[] = [];
  const fences = new FenceScanner("loose");
  for (const line of lines.slice(opening)) {
    fences.take(line);
    if (!fences.open) break;
    const [, status, names] = /^([ MTADRCU?!]{2}) (\S.*)/.exec(line.slice(margin)) ?? [];
    if (!status || !names) continue;
    const [first = "", second] = names.trimEnd().split(" -> ");
    changes.push(second ? { status, path: second, from: first } : { status, path: first });
  }
  return changes;
}
