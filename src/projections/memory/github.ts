import { execFile } from "node:child_process";
import * as v from "valibot";
import type { Repository } from "../../git/repository.js";
import { errorCode } from "../../support/errors.js";
import { tryParseJson } from "../../support/json.js";
import { oneLine, truncate } from "../../support/text.js";

const listing = v.array(v.object({ number: v.number(), title: v.string(), state: v.string() }));
const PATIENCE_MS = 20_000;

function list(repo: Repository, label: string, args: readonly string[]): Promise<string[]> {
  const words = [...args, "--state", "all", "--json", "number,title,state"];
  const options = { cwd: repo.root, env: repo.env, timeout: PATIENCE_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile("gh", words, options, (error, stdout, stderr) => {
      const items = tryParseJson(stdout);
      if (!error && v.is(listing, items)) {
        return resolve(
          items.map((it) => `${label}#${it.number} ${it.title} (${it.state.toLowerCase()})`),
        );
      }
      const said =
        truncate(oneLine(stderr), 200) ||
        (error ? "it gave no answer" : "its answer is not a list");
      reject(new Error(errorCode(error) === "ENOENT" ? "it is not installed" : said));
    }).stdin?.end();
  });
}

/** The user's pull requests and issues that changed since a day. None, with a warning, if `gh` fails. */
export async function askGitHub(repo: Repository, sinceDay: string): Promise<string[]> {
  const updated = `updated:>=${sinceDay}`;
  try {
    const lists = await Promise.all([
      list(repo, "PR ", ["pr", "list", "--author", "@me", "--search", updated]),
      list(repo, "", ["issue", "list", "--search", `involves:@me ${updated}`]),
    ]);
    return lists.flat();
  } catch (error) {
    repo.reporter.warn(
      `cannot ask gh: ${(error as Error).message}`,
      "the block goes without its list",
    );
    return [];
  }
}
