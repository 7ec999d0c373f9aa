import { walkChain } from "../../log/chain.js";
import { originOf } from "../../log/refs.js";
import { storePath } from "../../stores/paths.js";
import { writeFileAtomic } from "../../support/atomic-write.js";
import { readIfExists } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { isObject, tryParseJson } from "../../support/json.js";
import { isOwnOrigin } from "./own-records.js";
import type { RemoteView } from "./remote-view.js";

// After a push, a file notes the tips of the user's refs at which nothing was left to send. The next
// push looks only at later records. Without the file it looks at all of them, and sends the same.

/** The tips of the private log and of the user's pulled refs. */
type Tips = Record<string, unknown>;

/** `rules` stands for all else that decides which records go. */
function fileOf({ log, tracking }: RemoteView, rules: unknown): string {
  const hash = sha256(JSON.stringify([tracking, rules])).slice(0, 16);
  return storePath(log.repo, "sharing", `pushed-${hash}`);
}

function ownTips({ log }: RemoteView): [ref: string, tip: string][] {
  return Object.entries(log.index.tips).filter(([ref]) => isOwnOrigin(log, originOf(ref)));
}

function readTips(view: RemoteView, rules: unknown): Tips {
  const tips = tryParseJson(String(readIfExists(fileOf(view, rules))));
  return isObject(tips) ? tips : {};
}

/** The commits whose records may call for something to be sent, oldest first. */
export async function commitsToConsider(view: RemoteView, rules: unknown): Promise<string[]> {
  const since = async (ref: string, tip: string, from: unknown): Promise<string[] | undefined> => {
    if (typeof from !== "string" || !/^[\da-f]{40,64}$/.test(from)) return undefined;
    if (from !== tip && !(await view.log.repo.objects.resolve(from))) return undefined;
    const { commits, connected } = await walkChain(view.log.repo, { ref, tip }, from);
    return connected ? commits : undefined;
  };
  const stored = readTips(view, rules);
  const remoteOnlyGrew =
    view.tip === null
      ? stored[view.tracking] === null
      : await since(view.live, view.tip, stored[view.tracking]);
  const lists: string[][] = [];
  for (const [ref, tip] of ownTips(view)) {
    const recent = remoteOnlyGrew ? await since(ref, tip, stored[ref]) : undefined;
    lists.push(recent ?? (await walkChain(view.log.repo, { ref, tip }, null)).commits);
  }
  return lists.flat();
}

/** Call once the remote's ref is at `tip` and has all that `view` called for. */
export function rememberPush(view: RemoteView, rules: unknown, tip: string | null): void {
  const tips = Object.fromEntries(ownTips(view).filter(([ref]) => ref !== view.live));
  try {
    writeFileAtomic(fileOf(view, rules), JSON.stringify({ ...tips, [view.tracking]: tip }), {
      durable: false,
    });
  } catch {
    // The next push is only slower.
  }
}
