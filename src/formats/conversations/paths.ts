import { relative, resolve, sep } from "node:path";
import { CHECKPOINT_NAME, CONVERSATION_ID } from "../../entry/fields/conversation.js";
import type { Repository } from "../../git/repository.js";

export const ROOT_SETTING = "checkpoint.conversationRoot";

/** The absolute path of a project's conversation root. */
export function rootIn(repo: Repository, project: string): string {
  return resolve(project, repo.config.text(ROOT_SETTING) || ".scratch");
}

/** What the paths under it start with, from the top of this work tree. */
export function rootPrefix(repo: Repository): string {
  const root = relative(repo.root, rootIn(repo, repo.root));
  return root && `${root.split(sep).join("/")}/`;
}

// The other paths start at the conversation root, and use forward slashes.

export const INDEX_FILE = "CONVERSATIONS.md";
export const PRIVATE_FOLDER = "_conversations";
export const SESSIONS = `${PRIVATE_FOLDER}/sessions`;
export const LOCK = `${PRIVATE_FOLDER}/.write-lock`;
export const MARKER = `${PRIVATE_FOLDER}/RECOVERY_REQUIRED.json`;
export const STAGING = `${PRIVATE_FOLDER}/.staging`;

export const conversationPath = (id: string): string => `${id}/CONVERSATION.md`;
export const checkpointPath = (name: string): string => `${SESSIONS}/${name}`;
export const manifestPath = (token: string): string => `${STAGING}/${token}/manifest.json`;

export function kindOf(path: string): "index" | "conversation" | "checkpoint" | undefined {
  if (path === INDEX_FILE) return "index";
  if (CONVERSATION_ID.test(/^([^/]*)\/CONVERSATION\.md$/.exec(path)?.[1] ?? ""))
    return "conversation";
  const name = path.startsWith(`${SESSIONS}/`) ? path.slice(SESSIONS.length + 1) : "";
  return CHECKPOINT_NAME.test(name) ? "checkpoint" : undefined;
}
