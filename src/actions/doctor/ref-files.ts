import { existsSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import type { Repository } from "../../git/repository.js";

/** Everything below a folder of the common git directory, named from there with slashes. */
export function filesUnder({ layout }: Repository, folder: string): string[] {
  const path = join(layout.commonDir, folder);
  const names = existsSync(path) ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [];
  return names.map((name) => `${folder}/${name.replaceAll(sep, "/")}`);
}
