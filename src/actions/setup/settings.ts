import { join } from "node:path";
import { changeConfig, localConfigValues, replaceConfig } from "../../git/config.js";
import type { Repository } from "../../git/repository.js";
import { configuredPushHooks } from "../../git/setup.js";
import { LOG_REF, NOTES_REF } from "../../log/refs.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { followLinks } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { unique } from "../../support/lists.js";
import { readRaw } from "./block.js";
import type { Plan } from "./plan.js";
import { addToReceipt, readReceipt, type Receipt } from "./receipt.js";
import { GUARD_COMMAND } from "./scripts.js";

const HIDE_REFS = "transfer.hideRefs";
const SHARE_ON_PUSH = "checkpoint.shareOnPush";
export const CONFIG_GUARD = "git-checkpoint-guard";
const GUARD_SECTION = `hook.${CONFIG_GUARD}`;
const EMPTIED_SECTIONS = /^(\n|\[transfer]|\[checkpoint])+$/;
const PRIVATE_REFS = [LOG_REF, NOTES_REF];

const configFile = (repo: Repository): string => followLinks(join(repo.layout.commonDir, "config"));

/** Notes the config as it was before the first change, for `uninstall`. */
export function planConfig(plan: Plan, what: string, change: () => Promise<void>): void {
  const { repo } = plan;
  plan.add("updated", configFile(repo), what, async () => {
    if (!readReceipt(repo, "repository").config) {
      const text = readRaw(configFile(repo)) ?? "";
      const config = { size: text.length, hash: sha256(text) };
      const [hidden, sharing] = await Promise.all(
        [HIDE_REFS, SHARE_ON_PUSH].map((name) => localConfigValues(repo, name)),
      );
      await addToReceipt(repo, "repository", { config, hidden, sharing });
    }
    await change();
  });
}

/** Whoever clones or fetches from this repository must not be offered the private refs. */
export function planHiddenRefs(plan: Plan): void {
  for (const ref of PRIVATE_REFS) {
    if (plan.repo.config.all(HIDE_REFS).includes(ref)) continue;
    planConfig(plan, `${HIDE_REFS} hides ${ref} from fetches`, () =>
      changeConfig(plan.repo, { add: HIDE_REFS, value: ref }),
    );
  }
}

/** A hook in git's config runs whatever a hook manager does to the scripts or to core.hooksPath. */
export async function planConfigGuard(plan: Plan): Promise<void> {
  // Git refuses to run any hook while one has an event and no command, so the command goes first.
  const settings = [
    [`${GUARD_SECTION}.command`, GUARD_COMMAND],
    [`${GUARD_SECTION}.event`, "pre-push"],
  ] as const;
  const missing = settings.filter(([name, value]) => plan.repo.config.text(name) !== value);
  if (missing.length === 0 || !(await configuredPushHooks(plan.repo))) return;
  const what = `${GUARD_SECTION} keeps the push guard when the hooks are replaced`;
  planConfig(plan, what, async () => {
    for (const [name, value] of missing) await replaceConfig(plan.repo, name, value);
  });
}

export function planSharing(plan: Plan, wanted: boolean): void {
  if (plan.repo.config.boolean(SHARE_ON_PUSH, false) === wanted) return;
  planConfig(plan, `${SHARE_ON_PUSH} is ${wanted}`, () =>
    changeConfig(plan.repo, { set: SHARE_ON_PUSH, value: String(wanted) }),
  );
}

export async function planSettingsRemoval(plan: Plan): Promise<void> {
  const { repo } = plan;
  if ((await localConfigValues(repo, `${GUARD_SECTION}.command`)).length > 0) {
    planConfig(plan, `${GUARD_SECTION} is gone`, () =>
      changeConfig(repo, { removeSection: GUARD_SECTION }),
    );
  }
  const { config, hidden = [], sharing = [] } = readReceipt(repo, "repository");
  if (!config) return;
  const [before, now] = [sharing.at(-1), (await localConfigValues(repo, SHARE_ON_PUSH)).at(-1)];
  if (now !== undefined && now !== before) {
    planConfig(plan, `${SHARE_ON_PUSH} is ${before ?? "unset"}`, () =>
      before
        ? replaceConfig(repo, SHARE_ON_PUSH, before)
        : changeConfig(repo, { unset: SHARE_ON_PUSH }),
    );
  }
  for (const ref of unique(await localConfigValues(repo, HIDE_REFS))) {
    if (!PRIVATE_REFS.includes(ref) || hidden.includes(ref)) continue;
    planConfig(plan, `${HIDE_REFS} no longer hides ${ref}`, () =>
      changeConfig(repo, { unset: HIDE_REFS, value: ref }),
    );
  }
}

/** Git keeps the line feed that it added, and an emptied section that follows a comment. */
export function restoreConfigEnd(repo: Repository, { config }: Receipt): void {
  if (!config) return;
  const text = readRaw(configFile(repo)) ?? "";
  const [original, added] = [text.slice(0, config.size), text.slice(config.size)];
  if (sha256(original) !== config.hash || !EMPTIED_SECTIONS.test(added)) return;
  writeFileAtomic(configFile(repo), Buffer.from(original, "latin1"), {
    expected: Buffer.from(text, "latin1"),
  });
}
