import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { homeFolder, type Repository } from "../git/repository.js";
import { sha256 } from "../support/hash.js";
import { tryParseJson } from "../support/json.js";
import { unique } from "../support/lists.js";
import { readChunks } from "./bytes.js";
import { readSession } from "./read.js";
import type { Session, SessionReader, TranscriptAgent } from "./types.js";
import { objectIn, textIn } from "./values.js";

const MOST_OPENING_RECORDS = 50;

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
  { agent, sessionId }: WantedTranscript = {},
): Promise<string | undefined> {
  const isWanted = (path: string): number =>
    Number(!!sessionId && basename(path).includes(sessionId));
  const candidates = Object.entries(PLACES)
    .flatMap(([name, candidatesIn]) => (agent && agent !== name ? [] : candidatesIn(repo)))
    .map((found) => ({ ...found, wanted: isWanted(found.path), time: modified(found.path) }))
    .sort((a, b) => b.wanted - a.wanted || b.time - a.time);
  for (const { path, placed, wanted } of candidates) {
    const session = await startOf(path);
    if (!session || session.subagent) continue;
    if (wanted || (session.cwd === undefined ? placed : isInside(repo, session.cwd))) return path;
  }
  return undefined;
}

const dashed = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, "-");

const PLACES: Record<TranscriptAgent, (repo: Repository) => Candidate[]> = {
  // Folder names are lossy and cut at 200 characters, so the records' own `cwd` decides.
  claude(repo) {
    const home = repo.env.CLAUDE_CONFIG_DIR || join(homeFolder(repo.env), ".claude");
    const own = rootsOf(repo).map(dashed);
    return within(join(home, "projects"))
      .filter((folder) => own.some((name) => basename(folder).startsWith(name.slice(0, 200))))
      .flatMap((folder) => filesIn(folder, 0, /\.jsonl$/, own.includes(basename(folder))));
  },
  codex({ env }) {
    const home = env.CODEX_HOME || join(homeFolder(env), ".codex");
    return ["sessions", "archived_sessions"].flatMap((name) =>
      filesIn(join(home, name), 3, /^rollout-.*\.jsonl(\.zst)?$/, false),
    );
  },
  gemini(repo) {
    const home = join(repo.env.GEMINI_CLI_HOME || homeFolder(repo.env), ".gemini");
    const { projects } = objectIn(tryParseJson(textOf(join(home, "projects.json"))));
    const registered = Object.entries(objectIn(projects))
      .filter(([root]) => isInside(repo, root))
      .map(([, slug]) => textIn(slug));
    const names = [...registered, ...foldersDownTo(repo).map(sha256)];
    const isOurs = (folder: string): boolean => {
      const root = textOf(join(folder, ".project_root")).trim();
      return root ? isInside(repo, root) : names.includes(basename(folder));
    };
    return within(join(home, "tmp"))
      .filter(isOurs)
      .flatMap((folder) => filesIn(join(folder, "chats"), 0, /^session-.*\.jsonl?$/, true));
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
function isInside({ root }: Repository, folder: string): boolean {
  if (folder.length > 4096 || !isAbsolute(folder)) return false;
  const folders = foldersUp(realPath(folder), root);
  return (
    folders.length > 0 && !folders.slice(0, -1).some((each) => fs.existsSync(join(each, ".git")))
  );
}

function filesIn(folder: string, depth: number, name: RegExp, placed: boolean): Candidate[] {
  return within(folder).flatMap((path) => {
    if (name.test(basename(path))) return { path, placed };
    const descends = depth > 0 && basename(path) !== "subagents";
    return descends ? filesIn(path, depth - 1, name, placed) : [];
  });
}

/** Reads only until the file says where it ran. Undefined when it cannot be read, or is a stub. */
async function startOf(path: string): Promise<Session | undefined> {
  let records = 0;
  const until = (reader: SessionReader): boolean =>
    reader.finish().cwd !== undefined || ++records === MOST_OPENING_RECORDS;
  const reading = await readSession(readChunks(path), { until }).catch(() => undefined);
  const { cwd, thread } = reading?.session ?? {};
  const isStub = reading?.format.agent === "claude" && !cwd && !thread?.latest;
  return isStub && records < MOST_OPENING_RECORDS ? undefined : reading?.session;
}

/** Agents delete their files as they expire, and most users have only some of these folders. */
function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const within = (folder: string): string[] =>
  orElse([], () => fs.readdirSync(folder).map((name) => join(folder, name)));
const modified = (path: string): number => orElse(0, () => fs.statSync(path).mtimeMs);
const textOf = (path: string): string => orElse("", () => fs.readFileSync(path, "utf8"));
const realPath = (path: string): string =>
  orElse(resolve(path), () => fs.realpathSync.native(path));
