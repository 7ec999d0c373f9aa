import { listDecisions, type DecisionOptions } from "../../src/index.js";
import { collect } from "../support/collect.js";
import type { Scratch } from "../support/scratch.js";

export const listed = async (repo: Scratch, options?: DecisionOptions) =>
  collect(listDecisions(await repo.open(), options));

export const inForce = async (repo: Scratch, options?: DecisionOptions) =>
  (await listed(repo, options)).map(({ text }) => text).sort();

export const switchTo = (repo: Scratch, ...words: string[]) =>
  repo.git("switch", "--quiet", ...words);
