import { existsSync } from "node:fs";
import { join } from "node:path";
import { isTrackedAnywhere } from "../../git/paths.js";
import type { Repository } from "../../git/repository.js";
import { blockIn, madeByUs, SHEBANG, withBlock, withoutBlock } from "./block.js";
import { PRE_COMMIT_SUFFIX, scriptText, type HookPlace } from "./place.js";
import type { Plan } from "./plan.js";
import { HOOK_LINE, LFS_LINES, LFS_MARKER } from "./scripts.js";

// Git LFS installs its hooks only where there is no file, or an empty one. So wherever our block
// takes that place, the block has to do the upload, or a push would send pointers to nothing.

export const LFS_UPLOAD = 'git lfs pre-push "$@"';
const BODY = `${HOOK_LINE}\n${LFS_LINES}`;

export const usesLfs = ({ config }: Repository): boolean => config.text(LFS_MARKER) !== undefined;

const uploads = (text: string | null): boolean => /^[^#\n]*git[ -]lfs pre-push/m.test(text ?? "");

/** Whether Git LFS would install its own hook in a script's place, were it not for us. */
function isInLfsPlace(place: HookPlace, text: string | null): boolean {
  return !place.husky && (madeByUs(text) || (withoutBlock(text) ?? "").trim() === "");
}

/** What goes between our marks in a pre-push script. */
export function prePushBody(place: HookPlace, text: string | null): string {
  return isInLfsPlace(place, text) && !uploads(withoutBlock(text)) ? BODY : HOOK_LINE;
}

/** Plans to add the upload to a block that is installed without it. */
export async function planLfsUpload(plan: Plan, place: HookPlace, mayEdit: boolean): Promise<void> {
  for (const name of ["pre-push", `pre-push${PRE_COMMIT_SUFFIX}`]) {
    const path = join(place.folder, name);
    const text = scriptText(path);
    if (blockIn(text) !== HOOK_LINE || prePushBody(place, text) === HOOK_LINE) continue;
    const problem = `${plan.shown(path)} keeps Git LFS from uploading`;
    const catchUp = "'git lfs push --all <remote>' sends what earlier pushes left out";
    if (await isTrackedAnywhere(plan.repo, path)) {
      const message = `${problem}, and is tracked; ${catchUp}; add this line at its end`;
      if (usesLfs(plan.repo)) plan.tasks.push({ message, line: LFS_UPLOAD });
    } else if (!mayEdit) {
      const message = `${problem} in each repository that shares it; run 'git checkpoint init --shared-hooks'; ${catchUp}`;
      plan.tasks.push({ message });
    } else {
      const what = `lets Git LFS upload${usesLfs(plan.repo) ? `; ${catchUp}` : ""}`;
      plan.write(path, text, withBlock(text, BODY), what);
    }
  }
}

/** `git lfs install` stops at any pre-push script that is not exactly its own. */
export function noteLfsComplaint(plan: Plan, place: HookPlace): void {
  const path = join(place.folder, "pre-push");
  const text = scriptText(path);
  const isPlanned = plan.changes.some((change) => change.path === plan.shown(path));
  if (!usesLfs(plan.repo) || place.husky || !(isPlanned || blockIn(text))) return;
  if (!uploads(text) && !(isPlanned && isInLfsPlace(place, text))) return;
  const locking = existsSync(join(place.folder, "post-checkout"))
    ? ""
    : ". For LFS's file-locking hooks, run 'git lfs update --force', which overwrites pre-push, post-commit, post-checkout and post-merge, and then 'git checkpoint init'";
  plan.tasks.push({
    message: `Git LFS uploads through ${plan.shown(path)}, but 'git lfs install' stops at our lines with 'Hook already exists'; give it --skip-repo${locking}`,
    harmless: true,
  });
}

/** Plans to take our block out of a script. Git LFS goes on uploading if the block did that. */
export function planBlockRemoval(plan: Plan, path: string, text: string | null): void {
  const rest = withoutBlock(text);
  const losesUpload = usesLfs(plan.repo) && uploads(text) && !uploads(rest);
  if (losesUpload && !rest?.trim()) {
    // Git LFS knows this as an old hook of its own, and brings it up to date.
    return plan.write(path, text, `${SHEBANG}${LFS_UPLOAD}\n`, "now Git LFS's own hook");
  }
  plan.write(path, text, rest, "our hook");
  if (!losesUpload) return;
  const message = `${plan.shown(path)} no longer lets Git LFS upload; add this line to it`;
  plan.tasks.push({ message, line: LFS_UPLOAD });
}
