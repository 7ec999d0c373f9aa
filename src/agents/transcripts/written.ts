import { statSync } from "node:fs";
import { orElse } from "../folders.js";

/** When a transcript was last written, in milliseconds. It is 0 when there is nothing to read. */
export async function writtenAt(path: string): Promise<number> {
  const file = orElse(undefined, () => statSync(path, { throwIfNoEntry: false }));
  if (file) return file.isFile() && file.size > 0 ? file.mtimeMs : 0;
  return path.includes("#") ? (await import("./database.js")).sessionTime(path) : 0;
}
