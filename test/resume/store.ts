import * as fs from "node:fs";
import { spawnSync } from "node:child_process";
import type { Scratch } from "../support/scratch.js";
import { STORE } from "./support.js";

/** Every file of the rescue store, from the top of the work tree. */
export function stored(repo: Scratch) {
  if (!repo.exists(STORE)) return [];
  return (fs.readdirSync(repo.path(STORE), { recursive: true }) as string[])
    .map((name) => `${STORE}/${name}`)
    .filter((path) => fs.statSync(repo.path(path), { throwIfNoEntry: false })?.isFile());
}

export const storeSize = (repo: Scratch) =>
  stored(repo).reduce((total, path) => total + fs.statSync(repo.path(path)).size, 0);

export const packsOf = (repo: Scratch) => stored(repo).filter((path) => path.endsWith(".pack"));

export const loosePath = (oid: string) => `${STORE}/objects/${oid.slice(0, 2)}/${oid.slice(2)}`;

/** Whether the store has a text, as stock git reads its objects or in any file's raw bytes. */
export function holds(repo: Scratch, text: string | Buffer) {
  const env = { ...repo.env, GIT_OBJECT_DIRECTORY: repo.path(STORE, "objects") };
  const args = ["cat-file", "--batch", "--batch-all-objects"];
  const { stdout } = spawnSync("git", args, { cwd: repo.dir, env, maxBuffer: 2 ** 28 });
  return stdout.includes(text) || stored(repo).some((path) => repo.bytes(path).includes(text));
}

export function age(repo: Scratch, days: number) {
  const then = new Date(Date.now() - days * 86_400_000);
  for (const path of stored(repo)) fs.utimesSync(repo.path(path), then, then);
}
