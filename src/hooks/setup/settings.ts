import { join } from "node:path";
import { LOG_REF, NOTES_REF } from "../../log/refs.js";
import { followLinks } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { blockIn, readRaw, toRaw, withBlock, withoutBlock } from "./block.js";
import { isInWorkTree } from "./place.js";
import type { Plan } from "./plan.js";

const HIDE_REFS = "transfer.hideRefs";
const SHARE_ON_PUSH = "checkpoint.shareOnPush";
const PRIVATE_REFS = [LOG_REF, NOTES_REF];

function planConfig(plan: Plan, what: string, args: string[]): void {
  const file = join(plan.repo.layout.commonDir, "config");
  plan.add("updated", file, what, () => plan.repo.git(["config", "--local", ...args]));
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
  if ((await localValues(plan, SHARE_ON_PUSH)).length > 0) {
    planConfig(plan, `${SHARE_ON_PUSH} is unset`, ["--unset-all", SHARE_ON_PUSH]);
  }
  for (const ref of unique(await localValues(plan, HIDE_REFS))) {
    if (!PRIVATE_REFS.includes(ref)) continue;
    planConfig(plan, `${HIDE_REFS} no longer hides ${ref}`, ["--unset-all", HIDE_REFS, `^${ref}$`]);
  }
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
