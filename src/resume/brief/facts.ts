import type { Spool } from "../../agents/spool.js";
import type { Log } from "../../log/log.js";
import type { Choice } from "../choose.js";
import type { Drift } from "../drift/drift.js";
import type { OtherLoss } from "../drift/other-loss.js";
import type { Story } from "../story.js";

/** Everything that a brief is written from. */
export interface Facts extends Choice, Omit<Story, "thread"> {
  log: Log;
  conversation: Story["thread"];
  drift: Drift;
  /** Work that is gone from another checkpoint of this branch. */
  otherLoss?: OtherLoss;
  /** An agent's response that no checkpoint holds. */
  spool?: Spool;
  response?: string;
  /** The calling agent's session. */
  agentSessionId?: string;
  budget: number;
}
