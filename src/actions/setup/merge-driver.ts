import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { FILE } from "../../formats/memory/format.js";
import { possibleMemoryFiles } from "../../formats/memory/locate.js";
import { changeConfig, localConfigValues, replaceConfig } from "../../git/config.js";
import { pathsWithMergeAttribute } from "../../git/merge-attribute.js";
import { shareWithGroup } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { followLinks } from "../../support/files.js";
import { readRaw, toRaw, withBlock, withoutBlock } from "./block.js";
import { SCRIPTS_FOLDER } from "./events.js";
import type { Plan } from "./plan.js";
import { scriptPath } from "./runner.js";
import { planConfig } from "./settings.js";

const DRIVER = "checkpoint-memory";
const SECTION = `merge.${DRIVER}`;
const SETTING = `${SECTION}.driver`;

// A driver that fails leaves our side in the file with no markers, which looks like a finished
// merge. So git's own merge follows unless our command has reported that it wrote a result.
const COMMAND = [
  "set -- %A %O %B %L",
  `scripts="$(git rev-parse --git-common-dir)/${SCRIPTS_FOLDER}"`,
  '[ ! -f "$scripts/merge" ] || . "$scripts/merge"',
  'git merge-file --marker-size="$4" -L ours -L base -L theirs "$1" "$2" "$3" || exit 1',
].join("; ");

const SCRIPT = `# Written by 'git checkpoint init'. The merge driver of MEMORY.md sources this file.
node= launcher=
[ ! -f "$scripts/command" ] || { read -r node && read -r launcher; } <"$scripts/command"
[ -x "$node" ] || node=$(command -v node)
git_checkpoint() {
  if [ -n "$node" ] && [ -f "$launcher" ]; then "$node" "$launcher" "$@"; else git-checkpoint "$@"; fi
}
case $(git_checkpoint merge-memory --json --marker-size "$4" -- "$1" "$2" "$3" </dev/null 2>/dev/null) in
*'"conflicted":false'*) exit 0 ;;
*'"conflicted":true'*) exit 1 ;;
esac
`;

const attributesFile = ({ repo }: Plan): string =>
  followLinks(join(repo.layout.commonDir, "info", "attributes"));

/** Git takes a pattern with a space only in C's quotes. */
function patternOf(path: string): string {
  const pattern = `/${path.replace(/[\\*?[]/g, "\\$&")}`;
  return /[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern;
}

/** False where the last `init` was of a release that had no driver. */
export function hasMergeDriver(repo: Repository): boolean {
  return existsSync(scriptPath(repo, "merge")) || repo.config.text(SETTING) !== undefined;
}

/** Has git merge MEMORY.md through us, in this clone alone. It follows `planRunner`. */
export async function planMergeDriver(plan: Plan): Promise<void> {
  const { repo } = plan;
  if (!repo.layout.workTree) return;
  const file = attributesFile(plan);
  const text = readRaw(file);
  const paths = await possibleMemoryFiles(repo);
  // Our line would outrank the user's in .gitattributes, so it must not match their files.
  const usersOwn = Buffer.from(withoutBlock(text) ?? "", "latin1");
  const taken = await pathsWithMergeAttribute(repo, paths, usersOwn);
  for (const path of taken.filter((each) => existsSync(join(repo.root, each)))) {
    const message = `${path} keeps the merge attribute that you gave it, so our merge driver does not keep its blocks whole`;
    plan.tasks.push({ message, harmless: true });
  }
  const free = paths.filter((path) => !taken.includes(path));
  const patterns =
    taken.length > 0
      ? free.map(patternOf)
      : [FILE.path, ...free.filter((path) => basename(path) !== FILE.path).map(patternOf)];
  if (patterns.length === 0) return planMergeDriverRemoval(plan);

  const script = scriptPath(repo, "merge");
  if (readRaw(script) !== SCRIPT) {
    const action = existsSync(script) ? "updated" : "created";
    plan.add(action, script, "the script that merges MEMORY.md", () => {
      writeFileAtomic(script, SCRIPT);
      shareWithGroup(repo, script);
    });
  }
  if (repo.config.text(SETTING) !== COMMAND) {
    const what = `${SECTION} keeps both branches' blocks in MEMORY.md`;
    planConfig(plan, what, () => replaceConfig(repo, SETTING, COMMAND));
  }
  const lines = toRaw(patterns.map((pattern) => `${pattern} merge=${DRIVER}`).join("\n"));
  plan.write(file, text, withBlock(text, lines), "gives MEMORY.md that merge driver");
}

/** The script goes with its folder. */
export async function planMergeDriverRemoval(plan: Plan): Promise<void> {
  const { repo } = plan;
  const file = attributesFile(plan);
  const text = readRaw(file);
  plan.write(file, text, withoutBlock(text), "the merge attribute of MEMORY.md");
  if ((await localConfigValues(repo, SETTING)).length === 0) return;
  planConfig(plan, `${SECTION} is gone`, () => changeConfig(repo, { removeSection: SECTION }));
}
