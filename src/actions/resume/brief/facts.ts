import type { Spool } from "../../../agents/spool.js";
import type { Log } from "../../../log/log.js";
import type { Choice } from "../choose.js";
import type { CurrentWork } from "../current-work.js";
import type { Drift } from "../drift/drift.js";
import type { OtherLoss } from "../drift/other-loss.js";
import type { BriefItems } from "../items.js";
import type { Notes } from "../notes.js";

/** What a brief is written from, even when there is no checkpoint. */
export interface BaseFacts extends CurrentWork {
  log: Log;
  /** The branch that the brief is about. */
  branch: string | null;
  drift: Drift;
  /** An agent's response that no checkpoint holds. */
  spool?: Spool;
  /** The calling agent's session. */
  agentSessionId?: string;
  budget: number;
  /** Sentences that say where more checkpoints could come from. */
  offers: string[];
}

/** Everything that the brief of a checkpoint is written from. */
export interface Facts extends BaseFacts, Choice, BriefItems, Notes {
  /** Work that is gone from another checkpoint of this branch. */
  otherLoss?: OtherLoss;
  response?: string;
  /** The checkpoints whose findings still hold, though HEAD has moved. */
  current: Set<string>;
}
