import { UserError } from "../support/errors.js";
import type { Repository } from "./repository.js";

const UNITS: Record<string, number> = { "": 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

/** The settings that `git config --list` showed when the repository was opened. */
export class Config {
  private readonly values = new Map<string, string[]>();

  constructor(listing: string) {
    for (const item of listing.split("\0").filter(Boolean)) {
      const end = item.indexOf("\n");
      const name = end < 0 ? item : item.slice(0, end);
      // A name with no value at all means true.
      this.values.set(name, [...this.all(name), end < 0 ? "true" : item.slice(end + 1)]);
    }
  }

  /** Every value of a setting, in git's order. */
  all(name: string): string[] {
    const canonical = name.replace(/^[^.]+|[^.]+$/g, (part) => part.toLowerCase());
    return this.values.get(canonical) ?? [];
  }

  /** Every name that is set, with its section and key in lower case. */
  names(): string[] {
    return [...this.values.keys()];
  }

  text(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  boolean(name: string, fallback: boolean): boolean {
    const value = this.text(name);
    if (value === undefined) return fallback;
    if (/^(false|no|off|0|)$/i.test(value)) return false;
    if (/^(true|yes|on|\d+)$/i.test(value)) return true;
    throw badSetting(name, value, "true or false");
  }

  /** A number that is not negative, with git's optional k, m or g. */
  number(name: string, fallback: number): number {
    const value = this.text(name);
    if (value === undefined) return fallback;
    const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([kmg]?)$/.exec(value.toLowerCase()) ?? [];
    if (digits === undefined) throw badSetting(name, value, "a number");
    return Number(digits) * (UNITS[unit] ?? 1);
  }
}

function badSetting(name: string, value: string, expected: string): UserError {
  return new UserError(`the setting '${name}' is '${value}', not ${expected}`, {
    hint: `correct it with 'git config ${name} <value>'`,
  });
}

/** One edit of the repository's own config file. */
export type ConfigChange =
  | { set: string; value: string }
  | { add: string; value: string }
  /** Removes every value, or only those equal to `value`. Git fails if there is none. */
  | { unset: string; value?: string }
  | { removeSection: string };

/** `repo.config` was read when the repository was opened, so it does not show the change. */
export async function changeConfig(repo: Repository, change: ConfigChange): Promise<void> {
  await repo.git(["config", "--local", ...argumentsOf(change)]);
}

function argumentsOf(change: ConfigChange): string[] {
  if ("set" in change) return [change.set, change.value];
  if ("add" in change) return ["--add", change.add, change.value];
  if ("removeSection" in change) return ["--remove-section", change.removeSection];
  const { unset, value } = change;
  const pattern = value?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return ["--unset-all", unset, ...(pattern === undefined ? [] : [`^${pattern}$`])];
}

/** Sets a value in the repository's own config file, however many values the name had. */
export async function replaceConfig(repo: Repository, name: string, value: string): Promise<void> {
  await repo.git(["config", "--local", "--replace-all", name, value]);
}

/** The values that the repository's own config file has now. */
export async function localConfigValues(repo: Repository, name: string): Promise<string[]> {
  const { stdout } = await repo.tryGit(["config", "--local", "--get-all", name]);
  return stdout.toString().split("\n").filter(Boolean);
}
