import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { makeSharedFolder, shareWithGroup } from "../../git/permissions.js";
import type { Repository } from "../../git/repository.js";
import type { Environment } from "../../git/run.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { isObject, tryParseJson } from "../../support/json.js";
import { hooksAreOff } from "../setup/events.js";
import { isInitialised } from "../setup/initialised.js";
import type { Review } from "../setup/review.js";

/**
 * Who would see a warning. What goes to a pipe may be read by an agent or by nobody, so a person at
 * a terminal is still told afterwards. Hooks stay silent.
 */
export type Audience = "terminal" | "pipe" | "nobody";

interface LastReview extends Review {
  stamp: string;
  told: Audience[];
}

/**
 * Reviews the install whenever the hooks or our version have changed, and gives the review's
 * warnings once. Otherwise it costs one small read and a few stats. Never throws.
 */
export async function keepUpInstall(
  repo: Repository,
  version: string,
  audience: Audience,
): Promise<void> {
  if (!isInitialised(repo) || hooksAreOff(repo.env) || movesHooks(repo.env)) return;
  // A relative core.hooksPath gives each worktree hooks of its own.
  const path = storePath(repo, "hooksReview");
  try {
    const stored = readLastReview(path);
    const isCurrent = stored && stored.stamp === stampOf(repo, version, stored.files);
    const last = isCurrent ? stored : await reviewAgain(repo, version);
    const isKnown = last.told.includes(audience) || last.told.includes("terminal");
    if (audience !== "nobody" && last.warnings.length > 0 && !isKnown) {
      for (const warning of last.warnings) repo.reporter.warn(warning);
      last.told.push(audience);
    } else if (isCurrent) return;
    makeSharedFolder(repo, dirname(path));
    writeFileAtomic(path, JSON.stringify(last), { durable: false });
    shareWithGroup(repo, path);
  } catch {
    // The command has done its own work, and `doctor` reports whatever stopped this.
  }
}

/** Gemini CLI turns git's hooks off for each command that it runs, which no `init` would mend. */
function movesHooks(env: Environment): boolean {
  const count = Math.min(Number(env.GIT_CONFIG_COUNT) || 0, 1000);
  const keys = Array.from({ length: count }, (_, at) => env[`GIT_CONFIG_KEY_${at}`]);
  return keys.some((key) => key?.toLowerCase() === "core.hookspath");
}

async function reviewAgain(repo: Repository, version: string): Promise<LastReview> {
  const review = await (await import("../setup/review.js")).reviewInstall(repo);
  return { ...review, stamp: stampOf(repo, version, review.files), told: [] };
}

function readLastReview(path: string): LastReview | undefined {
  const stored = tryParseJson(String(readIfExists(path) ?? ""));
  const isTexts = (list: unknown): boolean =>
    Array.isArray(list) && list.every((item) => typeof item === "string");
  const isValid = isObject(stored) && [stored.files, stored.warnings, stored.told].every(isTexts);
  return isValid ? (stored as unknown as LastReview) : undefined;
}

function stampOf({ config, layout }: Repository, version: string, files: string[]): string {
  const settings = config
    .names()
    .filter((name) => /^(core\.hookspath$|hook\.)/.test(name))
    .map((name) => [name, config.all(name)]);
  const states = files.map((file) => {
    const stat = existsSync(file) ? statSync(file) : undefined;
    return stat && [stat.ino, stat.size, stat.mode, stat.mtimeMs];
  });
  return JSON.stringify([version, layout.gitDir, settings, states]);
}
