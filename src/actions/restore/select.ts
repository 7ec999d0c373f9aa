import { pathMatcher } from "../../git/path-matcher.js";
import type { Repository } from "../../git/repository.js";
import { openLog } from "../../log/log.js";
import { NegativeAnswer, UserError } from "../../support/errors.js";
import { readPresent, type Present } from "../../worktree/present.js";
import { carriedEntries, type Rescued } from "../../worktree/rescue/rescued.js";
import { pathOf } from "../../worktree/rescue/work-tree.js";
import { latestHolding, rescuedIn } from "./choose.js";

export interface Selection {
  /** An id, a unique prefix or a conversation. By default, the latest that holds missing work. */
  name?: string;
  /** Files, folders or patterns with `*`, from the current folder. By default, every file. */
  paths?: readonly string[];
  /** The versions that were staged, in place of those that were on disk. */
  staged?: boolean;
}

export interface Selected extends Rescued {
  present: Present;
}

/** The checkpoint and files that `diff` and `restore` work on. */
export async function select(repo: Repository, selection: Selection): Promise<Selected> {
  const { name, paths = [], staged = false } = selection;
  const [log, present] = await Promise.all([openLog(repo), readPresent(repo)]);
  if (!present) {
    throw new UserError("there is no git work tree here, and only those have their files kept", {
      hint: "run it inside the repository",
    });
  }
  const matchers = paths.map((path) => pathMatcher(repo, path));
  const wanted = (path: string): boolean =>
    matchers.length === 0 || matchers.some((matches) => matches(path));
  const rescued = await (name === undefined
    ? latestHolding(log, present, wanted, staged)
    : rescuedIn(log, name).catch((error: unknown) => adviseOnPath(error, name)));
  if (!rescued) {
    const what = paths.length > 0 ? `'${paths.join("', '")}'` : "any files";
    const [came] = paths.length > 0 ? [] : await carriedEntries(log);
    throw new NegativeAnswer(`no checkpoint on this branch holds ${what}`, {
      hint: came
        ? `files came with ${came.entry.id}, which is of another branch; name it to take them`
        : "name one of another branch by its id from 'git checkpoint log'",
    });
  }
  const { entry } = rescued;
  const held = rescued.files.filter((file) => !staged || file.staged !== undefined);
  const unmatched = paths.find((_, at) => !held.some((file) => matchers[at]?.(pathOf(file.name))));
  if (held.length === 0 || unmatched !== undefined) {
    const what = `${staged ? "staged " : ""}version of ${unmatched ? `'${unmatched}'` : "any file"}`;
    throw new NegativeAnswer(`checkpoint ${entry.id} holds no ${what}`, {
      hint: `see what it holds with 'git checkpoint diff ${entry.id} --stat'`,
    });
  }
  return { entry, present, files: held.filter((file) => wanted(pathOf(file.name))) };
}

export function adviseOnPath(error: unknown, name: string): never {
  const isUnknown = error instanceof NegativeAnswer && error.message.includes(`matches '${name}'`);
  if (!isUnknown || /^[k-z]+$/.test(name)) throw error;
  throw new NegativeAnswer(error.message, {
    hint: "put '--' before a path, or see 'git checkpoint log'",
  });
}
