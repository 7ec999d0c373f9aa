import type { Repository } from "./repository.js";
import { gitComplaint } from "./run.js";

export interface DiffRequest {
  commit: string;
  /** Undefined for a root commit. */
  base: string | undefined;
}

export interface DiffFile {
  /** `A`, `M`, `D` or `T`. */
  status: string;
  path: string;
  /** Object ids, all zeros where the file is absent. */
  before: string;
  after: string;
}

export interface Diff {
  files: DiffFile[];
  /** Latin-1, so that any bytes survive. Null when it is past the limit or cannot be read. */
  patch: string | null;
  /** True when `files` may stop short. */
  filesCut: boolean;
  /** What git said, when it could not read the change, as in a partial or shallow clone. */
  failure?: string;
}

/** Git is stopped here, so that a huge commit costs no more than a large one. */
export const MAX_DIFF_BYTES = 2 ** 20;

// Every choice is spelt out, since the same commit must give the same text on every machine.
const DIFF_TREE = [
  ...["diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "--patch", "--unified=3"],
  ...["--full-index", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv"],
  ...["--diff-algorithm=myers", "--indent-heuristic", "--ignore-submodules=none"],
];
const SETTINGS = [
  "core.quotePath=false",
  "diff.suppressBlankEmpty=false",
  // A larger file counts as binary, so git never diffs it line by line.
  `core.bigFileThreshold=${MAX_DIFF_BYTES}`,
];

/** One diff for each request. They share a git process, unless one of them is huge. */
export async function readDiffs(
  repo: Repository,
  requests: readonly DiffRequest[],
): Promise<Diff[]> {
  const diffs: Diff[] = [];
  while (diffs.length < requests.length) {
    const rest = requests.slice(diffs.length);
    const result = await repo.tryGit(DIFF_TREE, {
      input: rest
        .map(({ commit, base }) => (base ? `${commit} ${base}\n` : `${commit}\n`))
        .join(""),
      config: SETTINGS,
      env: { GIT_DIFF_OPTS: undefined },
      maxBytes: MAX_DIFF_BYTES + 1024,
    });
    const { status, stalled, stdout } = result;
    const texts = splitDiffs(stdout.toString("latin1"));
    if (status === 0 && !stalled && texts.length === rest.length) {
      return [...diffs, ...texts.map((text) => parseDiff(text, true))];
    }
    const last = texts.pop() ?? "";
    diffs.push(...texts.map((text) => parseDiff(text, true)));
    // A diff that the others left no room for gets a process of its own.
    if (texts.length > 0) continue;
    diffs.push({ ...parseDiff(last, false), ...(!stalled && { failure: gitComplaint(result) }) });
  }
  return diffs;
}

/** The paths that differ between two commits. Empty when git cannot compare them. */
export async function changedPaths(repo: Repository, from: string, to: string): Promise<string[]> {
  const args = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"];
  return (await repo.tryGit(args)).stdout.toString().split("\0").filter(Boolean);
}

/** Each diff starts with its commit's hash alone on a line, which no line of a patch can be. */
function splitDiffs(output: string): string[] {
  return `\n${output}`.split(/\n[0-9a-f]{40,64}(?=\n)/).slice(1);
}

export function parseDiff(text: string, ended: boolean): Diff {
  const start = text.indexOf("\ndiff --git ");
  const whole = ended && text.length <= MAX_DIFF_BYTES;
  const lines = text.slice(0, start < 0 ? undefined : start).split("\n");
  const filesCut = !ended && start < 0;
  if (filesCut) lines.pop();
  const files = lines.flatMap((line) => {
    const [head, before = "", after = "", status = ""] =
      /^:\d+ \d+ (\w+) (\w+) (\w)\t/.exec(line) ?? [];
    return head ? { status, path: unquote(line.slice(head.length)), before, after } : [];
  });
  const patch = start < 0 ? "" : text.slice(start + 1).replace(/\n$/, "");
  return { files, patch: whole ? patch : null, filesCut };
}

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
};

function unquote(name: string): string {
  const bytes = name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : name;
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes;
}
