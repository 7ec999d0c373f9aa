import { isAbsolute } from "node:path";
import type { Job, Source } from "./plan.js";

/** Runs git on a source's path. Empty for a file outside the work tree, or a stream. */
async function askGit({ repo }: Job, { origin }: Source, args: string[]): Promise<string> {
  if (origin === undefined || isAbsolute(origin) || !repo.layout.workTree) return "";
  const { status, stdout } = await repo.tryGit([...args, "--", `:(literal)${origin}`]);
  return status === 0 ? stdout.toString().trim() : "";
}

/** Teammates already read a tracked file. Any other may be personal. */
export async function isTracked(job: Job, source: Source): Promise<boolean> {
  return (await askGit(job, source, ["ls-files"])) !== "";
}

/** When a file was committed as it is now. A checkout sets the file's own time to the present. */
export async function committedAt(job: Job, source: Source): Promise<string | undefined> {
  const [changed, date] = await Promise.all([
    askGit(job, source, ["status", "--porcelain", "--ignored"]),
    askGit(job, source, ["log", "-1", "--no-follow", "--format=%aI"]),
  ]);
  return changed === "" && date !== "" ? date : undefined;
}
