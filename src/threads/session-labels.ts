import type { Entry } from "../entry/schema.js";
import { key } from "../log/keys.js";
import type { Log } from "../log/log.js";
import { defined } from "../support/json.js";
import { memoised } from "../support/memoised.js";

/** Traces a label to the entry that stated it, since that entry may be amended or forgotten. */
export class SessionLabels {
  constructor(private readonly log: Log) {}

  /** The entry with its label as now stated. It has none if a private or forgotten entry stated it. */
  async shareable(entry: Entry): Promise<Entry> {
    if (entry.session === undefined || entry.sharedBy) return entry;
    const id = await this.giverOf(entry);
    if (id === entry.id) return entry;
    const giver = await this.get(id);
    // An import may bring an entry without the rest of its session.
    if (!giver && !this.wasForgotten(id)) return entry;
    const session = giver?.private ? undefined : giver?.session;
    return session === entry.session ? entry : defined({ ...entry, session });
  }

  /** The id of the entry that stated this one's label. */
  async giverOf(entry: Entry): Promise<string> {
    const { id, sessionId = id, sessionFrom } = entry;
    const { original, amendments = [] } = (await this.log.provenance(entry)) ?? {};
    const isCorrected = amendments.some(({ record }) => record.changes.session !== undefined);
    if (isCorrected || sessionId === id) return id;
    if (sessionFrom) return sessionFrom;
    // Older entries lack `sessionFrom`, so take the earliest that could have passed the label on.
    const couldGive = async (other: Entry): Promise<boolean> => {
      const asSaved = (await this.log.provenance(other))?.original.record ?? other;
      const hadLabel = [other.session, asSaved.session].includes(entry.session);
      return hadLabel && (!asSaved.private || !!original?.record.private);
    };
    const first = await this.get(sessionId);
    if (!first || (await couldGive(first))) return sessionId;
    for (const other of await this.sessionOf(first)) if (await couldGive(other)) return other.id;
    return id;
  }

  private readonly get = memoised((id: string) =>
    this.log.first({ keys: [key.local, key.id(id)] }),
  );

  /** Oldest first. `get` gives one object for each id, so each session is listed once. */
  private readonly sessionOf = memoised(async (first: Entry) =>
    (await this.log.list({ keys: [key.local, key.session(first)] })).reverse(),
  );

  private wasForgotten(id: string): boolean {
    return !this.log.records.rows({ keys: [key.kind("tombstone"), key.target(id)] }).next().done;
  }
}
