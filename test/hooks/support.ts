import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import {
  doctor,
  initRepository,
  listCheckpoints,
  save,
  uninstallRepository,
  why,
} from "../../src/index.js";
import type { EntryInput, InitOptions } from "../../src/index.js";
import { collect } from "../support/collect.js";
import { LAUNCHER, PROJECT } from "../support/environment.mjs";
import { scratchRepo, type Scratch } from "../support/scratch.js";

export const NO_HOOKS = { env: { GIT_CHECKPOINT_HOOKS: "0" } };

export const isInstalled = (program: string) => spawnSync(program, ["--version"]).status === 0;

/** A program from our development dependencies. */
export const tool = (name: string) => join(PROJECT, "node_modules", ".bin", name);

export const uninstall = async (repo: Scratch) => uninstallRepository(await repo.open());

export async function init(repo: Scratch, options: InitOptions = {}) {
  // On a busy machine, git must still wait for each hook to finish.
  repo.env.GIT_CHECKPOINT_HOOK_WAIT = "120";
  return initRepository(await repo.open(), { launcher: LAUNCHER, ...options });
}

/** A repository with some first files, which no hook saw, and the hooks. */
export async function hookedRepo(files: Record<string, string> = {}) {
  const repo = await scratchRepo({ empty: true });
  await repo.commit("Start the project", { "README.md": "# Project\n", ...files });
  await init(repo);
  return repo;
}

export async function think(repo: Scratch, title: string, input: EntryInput = {}) {
  return save(await repo.open(), { title, decisions: [`Because of ${title}`], ...input });
}

/** Writes files, saves a checkpoint, and commits them. */
export async function work(
  repo: Scratch,
  title: string,
  files: Record<string, string>,
  subject = `Do ${title}`,
) {
  for (const [path, content] of Object.entries(files)) repo.write(path, content);
  await think(repo, title);
  return repo.commit(subject, files);
}

/** What `why` finds, as sorted `title: how`. */
export async function reasons(repo: Scratch, target: string) {
  const answers = await why(await repo.open(), target);
  return answers.map(({ title, why }) => `${title}: ${why.matchedBy ?? why.how}`).sort();
}

export async function commitEntries(repo: Scratch) {
  return collect(listCheckpoints(await repo.open(), { kind: "commit" }));
}

export async function problems(repo: Scratch, fix = false) {
  const { findings } = await doctor(await repo.open(), { fix, launcher: LAUNCHER });
  return findings.flatMap(({ level, message, remedy }) =>
    level === "problem" ? `${message}; ${remedy}` : [],
  );
}

/** The failures of hooks that `doctor` reports. */
export async function hookFailures(repo: Scratch) {
  const { findings } = await doctor(await repo.open(), { launcher: LAUNCHER });
  return findings.flatMap(
    ({ message }) =>
      /^the (?<event>\S+) hook failed at .*?: (?<message>.*)/.exec(message)?.groups ?? [],
  );
}

export function script(repo: Scratch, path: string, text: string) {
  chmodSync(repo.write(path, text), 0o755);
  return repo.path(path);
}

export async function addRemote(repo: Scratch) {
  await repo.git("init", "--quiet", "--bare", "../remote.git");
  await repo.git("remote", "add", "origin", repo.path("../remote.git"));
  return repo.at("../remote.git");
}

/** Removes every trace of the commits that no branch holds. */
export async function prune(repo: Scratch) {
  await repo.git("reflog", "expire", "--expire=now", "--all");
  await repo.git("gc", "--quiet", "--prune=now");
}

export const lines = (count: number, word = "line") =>
  Array.from({ length: count }, (_, at) => `${word} number ${at} of this file\n`).join("");
