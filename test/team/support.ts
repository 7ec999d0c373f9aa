import { listCheckpoints, render, status } from "../../src/index.js";
import type { StatusOptions } from "../../src/index.js";
import { collect } from "../support/collect.js";
import type { Scratch } from "../support/scratch.js";

let serial = 0;

/** Commits a change that no other commit makes. */
export const work = (repo: Scratch, subject: string, file = `file${++serial}.ts`) =>
  repo.commit(subject, { [file]: `// ${subject} ${++serial}\n`.repeat(6) });

export async function describePr(repo: Scratch, base?: string) {
  return String((await render(await repo.open(), "pr", { base })).content);
}

/** The titles in a range, oldest first. */
export async function titlesIn(repo: Scratch, range: string) {
  const entries = await collect(listCheckpoints(await repo.open(), { range }));
  return entries.map(({ title }) => title).reverse();
}

export async function rowsOf(repo: Scratch, options?: StatusOptions) {
  return (await status(await repo.open(), options)).rows;
}

export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
