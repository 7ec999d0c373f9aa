import { join } from "node:path";
import type { Repository } from "../../git/repository.js";
import { LOG_REF, NOTES_REF } from "../../log/refs.js";
import { followLinks, writeFileAtomic } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { blockIn, readRaw, toRaw, withBlock, withoutBlock } from "./block.js";
import { isInWorkTree } from "./place.js";
import type { Plan } from "./plan.js";
import { addToReceipt, readReceipt, type Receipt } from "./receipt.js";

const HIDE_REFS = "transfer.hideRefs";
const SHARE_ON_PUSH = "checkpoint.shareOnPush";
const PRIVATE_REFS = [LOG_REF, NOTES_REF];

const configFile = (repo: Repository): string => followLinks(join(repo.layout.commonDir, "config"));

function planConfig(plan: Plan, what: string, args: string[]): void {
  const { repo } = plan;
  plan.add("updated", configFile(repo), what, async () => {
    if (!readReceipt(repo).config) {
      const text = readRaw(configFile(repo)) ?? "";
      const config = { size: text.length, hash: sha256(text) };
      const [hidden, sharing] = await Promise.all(
        [HIDE_REFS, SHARE_ON_PUSH].map((name) => localValues(plan, name)),
      );
      addToReceipt(repo, { config, hidden, sharing });
    }
    await repo.git(["config", "--local", ...args]);
  });
}

async function localValues({ repo }: Plan, name: string): Promise<string[]> {
  const { stdout } = await repo.tryGit(["config", "--local", "--get-all", name]);
  return stdout.toString().split("\n").filter(Boolean);
}

/** Whoever clones or fetches from this repository must not be offered the private refs. */
export function planHiddenRefs(plan: Plan): void {
  for (const ref of PRIVATE_REFS) {
    if (plan.repo.config.all(HIDE_REFS).includes(ref)) continue;
    planConfig(plan, `${HIDE_REFS} hides ${ref} from fetches`, ["--add", HIDE_REFS, ref]);
  }
}

export function planSharing(plan: Plan, wanted: boolean): void {
  if (plan.repo.config.boolean(SHARE_ON_PUSH, false) === wanted) return;
  planConfig(plan, `${SHARE_ON_PUSH} is ${wanted}`, [SHARE_ON_PUSH, String(wanted)]);
}

export async function planSettingsRemoval(plan: Plan): Promise<void> {
  const { config, hidden = [], sharing = [] } = readReceipt(plan.repo);
  if (!config) return;
  const [before, now] = [sharing.at(-1), (await localValues(plan, SHARE_ON_PUSH)).at(-1)];
  if (now !== undefined && now !== before) {
    const args = before ? ["--replace-all", SHARE_ON_PUSH, before] : ["--unset-all", SHARE_ON_PUSH];
    planConfig(plan, `${SHARE_ON_PUSH} is ${before ?? "unset"}`, args);
  }
  for (const ref of unique(await localValues(plan, HIDE_REFS))) {
    if (!PRIVATE_REFS.includes(ref) || hidden.includes(ref)) continue;
    planConfig(plan, `${HIDE_REFS} no longer hides ${ref}`, ["--unset-all", HIDE_REFS, `^${ref}$`]);
  }
}

/** Git keeps the line feed that it added, and an emptied section that follows a comment. */
export function restoreConfigEnd(repo: Repository, { config }: Receipt): void {
  if (!config) return;
  const text = readRaw(configFile(repo)) ?? "";
  const [original, added] = [text.slice(0, config.size), text.slice(config.size)];
  if (sha256(original) !== config.hash || !/^(\n|\[transfer]|\[checkpoint])+$/.test(added)) return;
  writeFileAtomic(configFile(repo), Buffer.from(original, "latin1"), {
    expected: Buffer.from(text, "latin1"),
  });
}

const excludeFile = ({ repo }: Plan): string =>
  followLinks(join(repo.layout.commonDir, "info", "exclude"));

/** Keeps some absolute paths out of commits, beside those that earlier runs listed. */
export function planExcludes(plan: Plan, paths: string[]): void {
  const file = excludeFile(plan);
  const text = readRaw(file);
  const listed = blockIn(text)?.split("\n") ?? [];
  const patternOf = (name: string): string => toRaw(`/${name.replace(/[\\*?[]| $/g, "\\$&")}`);
  const added = unique(paths)
    .filter((path) => isInWorkTree(plan.repo, path) && !path.includes("\n"))
    .map((path) => plan.shown(path))
    .filter((name) => !listed.includes(patternOf(name)));
  if (added.length === 0) return;
  const body = [...listed, ...added.map(patternOf)].join("\n");
  plan.write(file, text, withBlock(text, body), `keeps ${added.join(", ")} out of commits`);
}

export function planExcludesRemoval(plan: Plan): void {
  const file = excludeFile(plan);
  const text = readRaw(file);
  plan.write(file, text, withoutBlock(text), "our patterns");
}
