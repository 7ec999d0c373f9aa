import type { Repository } from "../../git/repository.js";
import { walkChain } from "../../log/chain.js";
import { extendIndex } from "../../log/index/extend.js";
import { Log, openLog } from "../../log/log.js";
import { PULLED_REFS } from "../../log/refs.js";
import { UserError } from "../../support/errors.js";
import { trackingRef, type Remote } from "./remote.js";

/** The logs together with what the user's ref on a remote holds now. No ref moves to make one. */
export interface RemoteView {
  log: Log;
  remote: Remote;
  /** Null when the remote has no ref of the user's. */
  tip: string | null;
  /** Our copy of that ref from the last push or pull. */
  tracking: string;
  trackedTip: string | null;
  /** The ref of the rows that the remote holds. It is `tracking` unless the two have diverged. */
  live: string;
  /** The remote's commits that our copy lacks. */
  gained: string[];
}

export async function viewRemote(
  repo: Repository,
  remote: Remote,
  authorKey: string,
  tip: string | null,
): Promise<RemoteView> {
  const { index } = await openLog(repo, { writing: true });
  if (!index.complete) throw new UserError("the index is too far behind the log");
  const tracking = trackingRef(remote, authorKey);
  const trackedTip = index.tips[tracking] ?? null;
  const since = tip ? await walkChain(repo, { ref: tracking, tip }, trackedTip) : undefined;
  const diverged = trackedTip !== null && !since?.connected;
  // No real ref has a space in its name.
  const live = diverged ? `${PULLED_REFS}${remote.name} now/${authorKey}` : tracking;
  const chain = tip && diverged ? await walkChain(repo, { ref: live, tip }, null) : since;
  const backlogs = tip && chain ? [{ ...chain, ref: live, tip }] : [];
  const extended = await extendIndex(repo, index, backlogs, { store: false, text: false });
  const log = new Log(repo, { ...extended, complete: true }, authorKey);
  return { log, remote, tip, tracking, trackedTip, live, gained: chain?.commits ?? [] };
}
