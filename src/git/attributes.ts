import type { Repository } from "./repository.js";

export interface Attribute {
  /** The path's bytes as Latin-1. */
  name: string;
  attribute: string;
  value: string;
}

/** Those of some attributes that are set on some paths, in the order asked. Paths are Latin-1. */
export async function readAttributes(
  repo: Repository,
  names: readonly string[],
  attributes: readonly string[],
): Promise<Attribute[]> {
  const input = Buffer.from(names.map((name) => `${name}\0`).join(""), "latin1");
  const { stdout } = await repo.tryGit(["check-attr", "-z", "--stdin", ...attributes], { input });
  return Array.from(
    stdout.toString("latin1").matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g),
    ([, name = "", attribute = "", value = ""]) => ({ name, attribute, value }),
  ).filter(({ value }) => value !== "unspecified" && value !== "unset");
}
