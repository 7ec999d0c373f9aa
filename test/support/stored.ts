import { createHash } from "node:crypto";

// Users' repositories hold these values. They are spelt out here so that a change fails a test.

export const LOG_REF = "refs/checkpoints/log";
export const NOTES_REF = "refs/notes/checkpoints";

/** The line by which a user's own hook calls ours. */
export const HOOK_LINE = [
  'git_checkpoint="${GIT_DIR:-.git}/checkpoint-hooks/include"',
  '[ -f "$git_checkpoint" ] || git_checkpoint="$(git rev-parse --git-common-dir)/checkpoint-hooks/include"',
  '[ ! -f "$git_checkpoint" ] || . "$git_checkpoint"',
].join("; ");

export const sha256 = (content: string | Uint8Array) =>
  createHash("sha256").update(content).digest("hex");

/** The last part of the name of an author's shared ref, for an address in lower case. */
export const authorKey = (email: string) => sha256(email).slice(0, 16);

export const SPOOL_FOLDER = ".git/checkpoint/spool";

const fileOf = (agentSessionId: string) => `${sha256(agentSessionId).slice(0, 32)}.json`;

export const spoolFile = (agentSessionId: string) => `${SPOOL_FOLDER}/${fileOf(agentSessionId)}`;

export const agentSessionFile = (agentSessionId: string) =>
  `.git/checkpoint/agent-sessions/${fileOf(agentSessionId)}`;
