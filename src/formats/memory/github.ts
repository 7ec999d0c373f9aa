import { execFile } from "node:child_process";
import * as v from "valibot";
import type { Repository } from "../../git/repository.js";
import { errorCode } from "../../support/errors.js";
import { tryParseJson } from "../../support/json.js";
import { programPath } from "../../support/programs.js";
import { oneLine, truncate } from "../../support/text.js";

const listing = v.array(v.object({ number: v.number(), title: v.string(), state: v.string() }));
const TIMEOUT_MS = 20_000;
// GitHub's search gives no more than this.
const MAX_ITEMS = 1000;
// Either of these makes gh colour its JSON, even in a pipe.
const PLAIN_OUTPUT = { CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined };

function list(repo: Repository, label: string, args: readonly string[]): Promise<string[]> {
  const words = [...args, "--state", "all", "--json", "number,title,state"];
  words.push("--limit", String(MAX_ITEMS));
  const env = { ...repo.env, ...PLAIN_OUTPUT };
  const options = { cwd: repo.root, env, timeout: TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(programPath("gh", repo.env), words, options, (error, stdout, stderr) => {
      const items = tryParseJson(stdout);
      if (!error && v.is(listing, items)) {
        return resolve(
          items.map((it) => `${label}#${it.number} ${it.title} (${it.state.toLowerCase()})`),
        );
      }
      if (stderr.includes("has disabled issues")) return resolve([]);
      const said =
        truncate(oneLine(stderr), 200) ||
        (error ? "it gave no answer" : "its answer is not a list");
      reject(new Error(errorCode(error) === "ENOENT" ? "it is not installed" : said));
    }).stdin?.end();
  });
}

/** The user's pull requests and issues that changed since a day. A list that fails is a warning. */
export async function askGitHub(repo: Repository, sinceDay: string): Promise<string[]> {
  const updated = `updated:>=${sinceDay}`;
  const failures = new Map<string, string[]>();
  const ask = async (what: string, label: string, args: string[]): Promise<string[]> => {
    const lines = await list(repo, label, args).catch(({ message }: Error) => {
      failures.set(message, [...(failures.get(message) ?? []), what]);
      return [];
    });
    if (lines.length >= MAX_ITEMS) {
      repo.reporter.warn(`gh lists only the first ${MAX_ITEMS} ${what}`, "render more often");
    }
    return lines;
  };
  const lists = await Promise.all([
    ask("pull requests", "PR ", ["pr", "list", "--author", "@me", "--search", updated]),
    ask("issues", "", ["issue", "list", "--search", `involves:@me ${updated}`]),
  ]);
  for (const [reason, missing] of failures) {
    const hint = `the block goes without its ${missing.sort().join(" and ")}`;
    repo.reporter.warn(`cannot ask gh: ${reason}`, hint);
  }
  return lists.flat();
}
