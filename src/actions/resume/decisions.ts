import { basename, resolve } from "node:path";
import type { Entry } from "../../entry/schema.js";
import { fromRoot } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { filesNamedIn, key } from "../../log/keys.js";
import { openLog } from "../../log/log.js";
import { UsageError } from "../../support/errors.js";
import { InForce, placeOfHead, type Item } from "../../threads/in-force.js";
import { listInForce } from "../../threads/list.js";
import { toListed, toLive, type ListedItem } from "../../threads/marks.js";
import { placeNamed } from "../../threads/place.js";
import { entriesBehind } from "./behind.js";

export interface DecisionOptions {
  /** By default, the current one. */
  branch?: string;
  /** Adds the items that were retired, each with what retired it. */
  all?: boolean;
  /** Only the items behind these files or folders, given from the current folder. */
  paths?: readonly string[];
  limit?: number;
}

/** Yields the items in force: the pinned, then this branch's, then the rest, newest first. */
export async function* listDecisions(
  repo: Repository,
  options: DecisionOptions = {},
): AsyncGenerator<ListedItem> {
  const { branch, all, limit = Infinity } = options;
  const paths = (options.paths ?? []).map((path) => fromTop(repo, path));
  const log = await openLog(repo);
  log.records.reportUnreadable();
  const place = await (branch === undefined ? placeOfHead(log) : placeNamed(log, branch));
  if (limit === 0) return;
  const inForce = new InForce(log, place);
  let among: Entry[] | undefined;
  let concerns: (item: Item) => boolean = () => true;
  if (paths.length > 0 && !paths.includes("")) {
    const behind = new Set(
      (await entriesBehind(log, place.tip, paths, Infinity)).map(({ id }) => id),
    );
    const isBelow = (name: string): boolean =>
      paths.some((path) => `${name}/`.startsWith(`${path}/`));
    const names = paths.map((path) => basename(path));
    concerns = ({ text, entry }) =>
      behind.has(entry.id) ||
      !!entry.git?.changes.some(({ path, from }) => isBelow(path) || (!!from && isBelow(from))) ||
      paths.some((path) => text.includes(path.includes("/") ? path : `${path}/`)) ||
      filesNamedIn(text).some((name) => names.includes(name));
    among = await inForce.clock.newestFirst(await log.list({ keys: [key.hasItems] }));
  }
  let left = limit;
  for await (const item of listInForce(inForce, { all, among, wants: concerns })) {
    yield item.retiredBy ? toListed(item) : toLive(item);
    if (--left === 0) return;
  }
  if (inForce.reach.doubt) repo.reporter.warn(inForce.reach.doubt);
}

function fromTop(repo: Repository, path: string): string {
  const inside = fromRoot(repo, resolve(repo.layout.cwd, path));
  if (!`${inside}/`.startsWith("../")) return inside;
  throw new UsageError(`'${path}' is outside the work tree`, {
    hint: `name a path under '${repo.root}'`,
  });
}
