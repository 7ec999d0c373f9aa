import { isEntry, type Amendment, type Entry } from "../entry/schema.js";
import { collect, groupBy } from "../support/lists.js";
import { memoised } from "../support/memoised.js";
import { key } from "./keys.js";
import type { Records } from "./records.js";
import { applyAmendments, outranks, trustedAmendments, type Stored } from "./replay.js";

/** Where an entry and its corrections are stored. */
export interface Provenance {
  original: Stored<Entry>;
  /** Oldest first. */
  amendments: Stored<Amendment>[];
}

/** Finds the copies, amendments and tombstones of entries, and judges which of them count. */
export class Corrections {
  /** For each entry that `apply` has returned. */
  readonly provenances = new WeakMap<Entry, Provenance>();

  constructor(
    private readonly records: Records,
    private readonly load: Records["load"],
    private readonly ownKey: string,
  ) {}

  /** The entries among some records, in their order, after their corrections and tombstones. */
  async apply(loaded: readonly Stored[]): Promise<Entry[]> {
    const originals = loaded.filter((stored): stored is Stored<Entry> => isEntry(stored.record));
    const ids = originals.map(({ record }) => record.id);
    const [copies, verdicts] = await Promise.all([this.copiesOf(originals), this.verdictsOn(ids)]);
    const entries: Entry[] = [];
    for (const original of originals) {
      const { record, origin } = original;
      const amendments = this.amendmentsOf(
        original,
        copies.get(record.id),
        verdicts.get(record.id),
      );
      if (!amendments) continue;
      const changes = amendments.map((each) => each.record);
      const corrected = applyAmendments(record, changes);
      // Making a shared entry private withdraws it from teammates.
      if (corrected.private && this.keyOf(original) !== this.ownKey) continue;
      const entry = origin ? { ...corrected, sharedBy: origin } : corrected;
      this.provenances.set(entry, { original, amendments });
      entries.push(entry);
    }
    return entries;
  }

  /** The corrections that count, oldest first. Null when a tombstone or another copy hides it. */
  private amendmentsOf(
    original: Stored<Entry>,
    copies: Stored[] | undefined,
    verdicts: Stored[] | undefined,
  ): Stored<Amendment>[] | null {
    const sameAuthor = (other: Stored): boolean => this.keyOf(other) === this.keyOf(original);
    // A copy from anyone else can never hide an entry, but ours hides theirs.
    const hides = (copy: Stored): boolean =>
      (sameAuthor(copy) || !copy.origin) && outranks(copy.row, original.row);
    if (copies?.some(hides)) return null;
    if (!verdicts) return [];
    const applying = verdicts.filter(sameAuthor);
    if (applying.some((verdict) => verdict.record.kind === "tombstone")) return null;
    return trustedAmendments(original, oncePerId(applying as Stored<Amendment>[]).reverse());
  }

  private readonly isInUse = memoised((name: string) => this.records.count(name) > 0);

  private keyOf({ origin }: Stored): string {
    return origin?.authorKey ?? this.ownKey;
  }

  /** Every stored copy of some entries, by id. */
  private async copiesOf(entries: Stored[]): Promise<Map<string, Stored[]>> {
    const known = new Set(entries.map(({ row }) => row.sequence));
    // The private log holds an id once, and nothing outranks it.
    const anyOf = entries.flatMap(({ record, origin }) => (origin ? key.id(record.id) : []));
    const all = [...this.records.rows({ keys: [key.listed], anyOf })];
    const others = await this.load(all.filter((row) => !known.has(row.sequence)));
    return groupBy([...entries, ...others], ({ record }) => record.id);
  }

  /** Amendments and tombstones by the id that they name, newest first. */
  private async verdictsOn(ids: string[]): Promise<Map<string, Stored[]>> {
    const kinds = [key.kind("tombstone"), key.kind("amendment")].filter(this.isInUse);
    const anyOf = kinds.length > 0 ? ids.map(key.target) : [];
    const finding = kinds.map((kind) => collect(this.records.find({ keys: [kind], anyOf }, 256)));
    const found = (await Promise.all(finding)).flat();
    return groupBy(found, ({ record }) => (record as Amendment).target);
  }
}

function oncePerId<Kind extends Stored>(records: Kind[]): Kind[] {
  return records.filter(({ record, row }) =>
    records.every((other) => other.record.id !== record.id || !outranks(other.row, row)),
  );
}
