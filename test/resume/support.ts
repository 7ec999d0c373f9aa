import * as fs from "node:fs";
import { restore, resume, save } from "../../src/index.js";
import type { EntryInput, RestoreOptions, ResumeOptions, SaveOptions } from "../../src/index.js";
import type { Scratch } from "../support/scratch.js";

export const saveIn = async (repo: Scratch, input: EntryInput = {}, options?: SaveOptions) =>
  save(await repo.open(), input, options);

export const resumeIn = async (repo: Scratch, options?: ResumeOptions) =>
  resume(await repo.open(), options);

export const restoreIn = async (repo: Scratch, options?: RestoreOptions) =>
  restore(await repo.open(), options);

export const briefOf = async (repo: Scratch, options?: ResumeOptions) =>
  (await resumeIn(repo, options)).brief;

export async function statesIn(repo: Scratch, options?: ResumeOptions) {
  const { drift } = await resumeIn(repo, options);
  return Object.fromEntries(drift.files.map(({ path, state }) => [path, state]));
}

/** The lines under one heading of a brief. */
export function sectionOf(brief: string, heading: string) {
  const [, rest = ""] = brief.split(`\n## ${heading}\n`);
  return rest.split("\n\n")[0]?.trimEnd() ?? "";
}

/** The accident. */
export async function wipe(repo: Scratch) {
  await repo.git("reset", "--quiet", "--hard");
  await repo.git("clean", "-fdq");
}

export const STORE = ".git/checkpoint/rescue";

/** Every file and link outside .git, by its exact name, with its permissions and bytes. */
export function contentsOf(repo: Scratch, folder = ""): Record<string, string> {
  const at = (name: string) =>
    Buffer.concat([Buffer.from(`${repo.dir}/`), Buffer.from(name, "latin1")]);
  const names = fs.readdirSync(at(folder), "latin1").map((name) => folder + name);
  const describe = (name: string) => {
    const stat = fs.lstatSync(at(name));
    if (stat.isDirectory()) return name === ".git" ? {} : contentsOf(repo, `${name}/`);
    if (stat.isSymbolicLink()) return { [name]: `link ${fs.readlinkSync(at(name), "latin1")}` };
    return { [name]: `${stat.mode.toString(8)} ${fs.readFileSync(at(name), "latin1")}` };
  };
  return Object.assign({}, ...names.map(describe));
}

export const numbered = (count: number, changes: Record<number, string> = {}, end = "\n") =>
  Array.from({ length: count }, (_, at) => (changes[at] ?? `line ${at}`) + end).join("");
