import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../support/workspace.js";
import type { Repository } from "./repository.js";
import { GitError } from "./run.js";
import { linesFrom, type StatusLines } from "./status-lines.js";

export interface Version {
  /** `000000` where the file is absent. */
  mode: string;
  oid: string;
}

export interface StatusItem {
  /** The two letters of `git status --short`. */
  status: string;
  /** From the top of the work tree. Bytes that are not UTF-8 read as U+FFFD. */
  path: string;
  /** The exact name, present only when it is not UTF-8. */
  pathBytes?: Buffer;
  /** Where a renamed or copied file came from. */
  from?: string;
  fromBytes?: Buffer;
  conflicted?: true;
  submodule?: true;
  /** Absent for an untracked file. In a conflict, our side. */
  head?: Version;
  /** Absent for an untracked or conflicted file. */
  index?: Version;
}

export interface Status<Items extends StatusLines = StatusItem[]> {
  branch: string | null;
  head: string | null;
  /** `ahead` and `behind` are absent when the upstream branch is gone. */
  upstream: { ref: string; ahead?: number; behind?: number } | null;
  items: Items;
}

const STATUS = ["status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all"];

/** `git status`, with every untracked file and without touching the index. */
export async function readStatus(repo: Repository): Promise<Status> {
  const status = await readStatusLines(repo);
  return { ...status, items: status.items.slice() };
}

/** The same for a caller that keeps few of the untracked files. */
export async function readStatusLines(repo: Repository): Promise<Status<StatusLines>> {
  if (!existsSync(join(repo.layout.commonDir, "lfs"))) return runStatus(repo, []);
  // Git runs LFS's clean filter to compare a file, which stores a copy and installs LFS's hooks.
  return withScratchFolder((folder) =>
    runStatus(repo, [`lfs.storage=${folder}`, `core.hooksPath=${folder}`]),
  );
}

async function runStatus(
  repo: Repository,
  config: readonly string[],
): Promise<Status<StatusLines>> {
  let result = await repo.tryGit([...STATUS, "--renames"], { config });
  // Finding renames needs blobs that a partial clone may lack.
  if (result.status !== 0) result = await repo.tryGit([...STATUS, "--no-renames"], { config });
  if (result.status !== 0) throw new GitError("status", result);
  return parseStatus(result.stdout);
}

// How many fields come before the path, by the line's first character.
const FIELD_COUNTS: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1 };

export function parseStatus(output: Buffer): Status<StatusLines> {
  const status: Status = { branch: null, head: null, upstream: null, items: [] };
  const clean = isUtf8(output);
  const text = output.toString(clean ? "utf8" : "latin1");
  let at = 0;
  const endOfLine = (start: number): number => {
    const end = text.indexOf("\0", start);
    return end < 0 ? text.length : end;
  };
  const readLine = (): string => {
    const line = text.slice(at, endOfLine(at));
    at += line.length + 1;
    return line;
  };
  const decode = (raw: string): [text: string, bytes?: Buffer] => {
    if (clean) return [raw];
    const bytes = Buffer.from(raw, "latin1");
    return isUtf8(bytes) ? [bytes.toString()] : [bytes.toString(), bytes];
  };
  const untrackedAt: number[] = [];
  while (at < text.length) {
    // There may be tens of thousands of these, so only their places are kept.
    if (clean && text[at] === "?") {
      untrackedAt.push(at + 2);
      at = endOfLine(at) + 1;
      continue;
    }
    const line = readLine();
    if (line.startsWith("# ")) readHeader(status, decode(line)[0]);
    const count = FIELD_COUNTS[line.charAt(0)];
    if (count === undefined) continue;
    const fields = count === 1 ? ["?"] : line.split(" ", count);
    const [path, pathBytes] = decode(line.slice(fields.join(" ").length + 1));
    const item = readItem(fields, path);
    if (pathBytes) item.pathBytes = pathBytes;
    if (fields[0] === "2") [item.from, item.fromBytes] = decode(readLine());
    status.items.push(item);
  }
  const { items } = status;
  const itemAt = (index: number): StatusItem => {
    if (index < items.length) return items[index] as StatusItem;
    const start = untrackedAt[index - items.length] as number;
    return { status: "??", path: text.slice(start, endOfLine(start)) };
  };
  return { ...status, items: linesFrom(items.length + untrackedAt.length, itemAt) };
}

function readHeader(status: Status, line: string): void {
  const [, name, value = "", second = ""] = line.split(" ");
  if (name === "branch.oid" && value !== "(initial)") status.head = value;
  if (name === "branch.head" && value !== "(detached)") status.branch = value;
  if (name === "branch.upstream") status.upstream = { ref: value };
  if (name === "branch.ab" && status.upstream) {
    status.upstream.ahead = Math.abs(Number(value));
    status.upstream.behind = Math.abs(Number(second));
  }
}

function readItem(fields: string[], path: string): StatusItem {
  const [type, letters = "", submodule = ""] = fields;
  if (type === "?") return { status: "??", path };
  const item: StatusItem = { status: letters.replaceAll(".", " "), path };
  const version = (mode: number, oid: number): Version => ({
    mode: fields[mode] ?? "",
    oid: fields[oid] ?? "",
  });
  if (submodule.startsWith("S")) item.submodule = true;
  if (type === "u") return { ...item, conflicted: true, head: version(4, 8) };
  return { ...item, head: version(3, 6), index: version(4, 7) };
}
