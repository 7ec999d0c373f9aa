import { INDEX_FOLDER } from "../log/keys.js";
import { LAST_TIP, LOST_TIP } from "../log/last-tip.js";
import type { Store } from "./store.js";

const cache = (path: string, holds: string): Store => ({ path, kind: "cache", holds, kept: "", ifDeleted: "" });

/** Everything that we keep under the git directory. `storePath` in paths.ts says where one is. */
export const STORES = {
  index: cache(`checkpoint/${INDEX_FOLDER}/`, ""),
  lastTip: cache(`checkpoint/${LAST_TIP}`, ""),
  lostTips: cache(`checkpoint/${LOST_TIP}*`, ""),
  rescue: cache("checkpoint/rescue/", ""),
  /** The member is the user's id. */
  rescueOfUser: cache("checkpoint/rescue-*/", ""),
  spool: cache("checkpoint/spool/", ""),
  damaged: cache("checkpoint/damaged/", ""),
  mergedBy: cache("checkpoint/merged-by", ""),
  arrivals: cache("checkpoint/arrivals.json", ""),
  history: cache("checkpoint/history", ""),
  patchIds: cache("checkpoint/patch-ids", ""),
  transcriptFolders: cache("checkpoint/transcript-folders/", ""),
  agentSessions: cache("checkpoint/agent-sessions/", ""),
  agentPrompts: cache("checkpoint/agent-prompts/", ""),
  agentPromptsLock: cache("checkpoint/agent-prompts.lock", ""),
  renderLocks: cache("checkpoint/render-*.lock", ""),
  sharing: cache("checkpoint/sharing/", ""),
  hookFailures: cache("checkpoint/hook-failures/", ""),
  agentSetup: { ...cache("checkpoint/agent-setup.json", ""), perWorktree: true },
  hooksReview: { ...cache("checkpoint/hooks-review.json", ""), perWorktree: true },
  watchedRefs: { ...cache("checkpoint/watched-refs", ""), perWorktree: true },
  rendered: cache("info/checkpoint-rendered/", ""),
  hookScripts: cache("checkpoint-hooks/", ""),
} satisfies Record<string, Store>;

export type StoreName = keyof typeof STORES;
