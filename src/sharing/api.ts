export { createRedactor, type Redactor } from "../redaction/redactor.js";
export { forgetCheckpoint } from "./forget.js";
export { pullCheckpoints, type Arrival, type PullResult } from "./pull.js";
export type { RefusedCommit } from "./verify.js";
export { purgeCheckpoints } from "./purge.js";
export type { PurgeOptions, PurgePlan, PurgeResult, PurgeTarget } from "./purge.js";
export { pushCheckpoints, type PushOptions, type PushResult } from "./push.js";
