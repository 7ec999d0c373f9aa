import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { homeFolder, type Repository } from "../../git/repository.js";
import { sha256 } from "../../support/hash.js";
import { tryParseJson } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { readChunks, readRange } from "./bytes.js";
import { FolderCache, modified, namesIn, orElse } from "./folder-cache.js";
import { readSession } from "./read.js";
import type { Session, SessionReader, TranscriptAgent } from "./types.js";
import { objectIn, textIn } from "./values.js";

const MAX_OPENING_RECORDS = 50;
const HEADER_BYTES = 2048;

export interface WantedTranscript {
  /** Look only among this agent's. */
  agent?: string;
  /** Prefer this session's to a newer one. */
  sessionId?: string;
}

interface Candidate {
  path: string;
  /** Whether its folder is the work tree's own, for a file that does not say where it ran. */
  placed: boolean;
}

/** The newest main-thread transcript of a session that ran in this work tree. */
export async function findTranscript(
  repo: Repository,
  wanted: WantedTranscript = {},
): Promise<string | undefined> {
  for await (const { path } of transcriptsOf(repo, wanted)) return path;
  return undefined;
}

/** All of them, newest first, each checked when it is asked for. `since` leaves out older files. */
export async function* transcriptsOf(
  repo: Repository,
  { agent, sessionId }: WantedTranscript = {},
  since = 0,
): AsyncGenerator<{ path: string; time: number }> {
  const isWanted = (path: string): boolean => !!sessionId && basename(path).includes(sessionId);
  const candidates = Object.entries(PLACES)
    .flatMap(([name, candidatesIn]) =>
      agent && agent !== name ? [] : candidatesIn(repo, sessionId),
    )
    .map((found) => ({ ...found, wanted: isWanted(found.path), time: modified(found.path) }))
    .filter(({ time }) => time >= since)
    .sort((a, b) => Number(b.wanted) - Number(a.wanted) || b.time - a.time);
  for (const { path, placed, wanted, time } of candidates) {
    const session = await startOf(path);
    if (!session || session.subagent) continue;
    if (wanted || (session.cwd === undefined ? placed : isInside(repo, session.cwd)))
      yield { path, time };
  }
}

const ROLLOUT = /^rollout-.*\.jsonl(\.zst)?$/;

const dashed = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, "-");

const PLACES: Record<TranscriptAgent, (repo: Repository, sessionId?: string) => Candidate[]> = {
  // Folder names are lossy and cut at 200 characters, so the records' own `cwd` decides.
  claude(repo) {
    const home = repo.env.CLAUDE_CONFIG_DIR || join(homeFolder(repo.env), ".claude");
    const own = rootsOf(repo).map(dashed);
    const starts = own.map((name) => name.slice(0, 200));
    return namesIn(join(home, "projects"))
      .filter((name) => starts.some((start) => name.startsWith(start)))
      .flatMap((name) => filesIn(join(home, "projects", name), 0, /\.jsonl$/, own.includes(name)));
  },
  codex(repo, sessionId) {
    const home = repo.env.CODEX_HOME || join(homeFolder(repo.env), ".codex");
    const cache = new FolderCache(repo, "codex");
    const verdicts = new Map<string, boolean>();
    const mayBeOurs = (path: string, name: string): boolean => {
      if (!ROLLOUT.test(name)) return !name.includes(".");
      const header = orElse("", () => readRange(path, 0, HEADER_BYTES).toString());
      const cwd = textIn(tryParseJson(/"cwd": ?("(?:[^"\\]|\\.)*")/.exec(header)?.[1] ?? "null"));
      if (cwd !== undefined && !verdicts.has(cwd)) verdicts.set(cwd, isInside(repo, cwd));
      return cwd === undefined || verdicts.get(cwd) === true;
    };
    const walk = (folder: string, depth: number): Candidate[] =>
      cache.members(folder, mayBeOurs).flatMap((path) => {
        if (ROLLOUT.test(basename(path))) return { path, placed: false };
        return depth > 0 ? walk(path, depth - 1) : [];
      });
    const folders = ["sessions", "archived_sessions"].map((name) => join(home, name));
    const found = folders.flatMap((folder) => walk(folder, 3));
    cache.save();
    if (!sessionId || found.some(({ path }) => path.includes(sessionId))) return found;
    // The caller's own session may have started in another folder.
    const all = folders.flatMap((folder) => filesIn(folder, 3, ROLLOUT, false));
    return [...found, ...all.filter(({ path }) => path.includes(sessionId))];
  },
  gemini(repo) {
    const home = join(repo.env.GEMINI_CLI_HOME || homeFolder(repo.env), ".gemini");
    const hashes = foldersDownTo(repo).map(sha256);
    let slugs: unknown[] | undefined;
    const registered = (): unknown[] => {
      const { projects } = objectIn(tryParseJson(textOf(join(home, "projects.json"))));
      return Object.entries(objectIn(projects)).flatMap(([root, slug]) =>
        isInside(repo, root) ? [slug] : [],
      );
    };
    const isOurs = (folder: string, name: string): boolean => {
      const root = textOf(join(folder, ".project_root")).trim();
      return root
        ? isInside(repo, root)
        : hashes.includes(name) || (slugs ??= registered()).includes(name);
    };
    const cache = new FolderCache(repo, "gemini");
    const folders = cache.members(join(home, "tmp"), isOurs);
    cache.save();
    // An older release's folder is named after the folder that it ran in, which the cache cannot know.
    return unique([...folders, ...hashes.map((name) => join(home, "tmp", name))]).flatMap(
      (folder) => filesIn(join(folder, "chats"), 0, /^session-.*\.jsonl?$/, true),
    );
  },
  // Nothing inside says where it ran, so only an exact folder name will do.
  cursor(repo) {
    const projects = join(homeFolder(repo.env), ".cursor", "projects");
    const names = foldersDownTo(repo).map((folder) => dashed(folder.replace(/^\//, "")));
    const squeezed = names.map((name) => name.replace(/-+/g, "-"));
    return unique([...names, ...squeezed]).flatMap((name) =>
      filesIn(join(projects, name, "agent-transcripts"), 1, /\.(jsonl|txt)$/, true),
    );
  },
};

/** The work tree's real path, and the one that the shell reached it by. */
function rootsOf({ root, env, layout }: Repository): string[] {
  const typed = env.PWD && realPath(env.PWD) === layout.cwd ? env.PWD : undefined;
  const depth = foldersUp(layout.cwd, root).length - 1;
  const alias = typed && resolve(typed, ...Array<string>(Math.max(0, depth)).fill(".."));
  return unique([root, ...(alias && realPath(alias) === root ? [alias] : [])]);
}

function foldersDownTo(repo: Repository): string[] {
  return unique([...rootsOf(repo), ...foldersUp(repo.layout.cwd, repo.root)]);
}

/** From a folder up to `root`, both included. Empty when it is not inside. */
function foldersUp(from: string, root: string): string[] {
  const key = (path: string): string => (process.platform === "win32" ? path.toLowerCase() : path);
  const folders = [from];
  for (let folder = from; key(folder) !== key(root); folders.push((folder = dirname(folder)))) {
    if (dirname(folder) === folder) return [];
  }
  return folders;
}

/** A submodule or another worktree kept inside this one is other work. */
export function isInside({ root }: Repository, folder: string): boolean {
  if (folder.length > 4096 || !isAbsolute(folder)) return false;
  const folders = foldersUp(realPath(folder), root);
  return (
    folders.length > 0 && !folders.slice(0, -1).some((each) => fs.existsSync(join(each, ".git")))
  );
}

function filesIn(folder: string, depth: number, name: RegExp, placed: boolean): Candidate[] {
  return namesIn(folder).flatMap((member) => {
    const path = join(folder, member);
    if (name.test(member)) return { path, placed };
    const descends = depth > 0 && member !== "subagents";
    return descends ? filesIn(path, depth - 1, name, placed) : [];
  });
}

/** Reads only until the file says where it ran. Undefined when it cannot be read, or is a stub. */
async function startOf(path: string): Promise<Session | undefined> {
  let records = 0;
  const until = (reader: SessionReader): boolean =>
    reader.finish().cwd !== undefined || ++records === MAX_OPENING_RECORDS;
  const reading = await readSession(readChunks(path), { until }).catch(() => undefined);
  const { cwd, thread } = reading?.session ?? {};
  const isStub = reading?.format.agent === "claude" && !cwd && !thread?.replies.length;
  return isStub && records < MAX_OPENING_RECORDS ? undefined : reading?.session;
}

const textOf = (path: string): string => orElse("", () => fs.readFileSync(path, "utf8"));
const realPath = (path: string): string =>
  orElse(resolve(path), () => fs.realpathSync.native(path));
