import type { Entry } from "../../entry/schema.js";
import type { Person } from "../../git/repository.js";
import type { Redactor } from "../../redaction/redactor.js";
import { memoised } from "../../support/memoised.js";
import { escapeControls, truncate } from "../../support/text.js";
import type { Clock } from "../../threads/clock.js";
import type { Lane, Origin } from "./data.js";
import { embeddedSize } from "./html.js";

const MAX_LINE_LENGTH = 200;
const MAX_TEXT_LENGTH = 2000;

/** Turns what the log holds into what the page may show. Every text of the page comes from here. */
export class Shown {
  readonly authors: string[] = [];
  readonly lanes: Lane[] = [];
  /** The index of each branch's lane. Null stands for no branch. */
  readonly laneIndexes = new Map<string | null, number>();
  /** The size of the authors' and the lanes' names in the page. */
  nameBytes = 0;
  private readonly authorIndexes = new Map<string, number>();

  constructor(
    readonly redactor: Redactor,
    private readonly clock: Clock,
  ) {}

  /** It is cut only once it is redacted, since part of a secret no longer looks like one. */
  text(stored: string, limit = MAX_TEXT_LENGTH): string {
    return truncate(this.redacted(stored), limit);
  }

  line(stored: string): string {
    return this.text(stored, MAX_LINE_LENGTH);
  }

  origin(entry: Entry): Origin {
    const { id, author, git } = entry;
    return {
      id,
      time: Math.floor(this.clock.timeOf(entry) / 1000),
      lane: this.lane(git?.branch ?? null),
      author: this.author(author),
    };
  }

  lane(branch: string | null): number {
    const known = this.laneIndexes.get(branch);
    if (known !== undefined) return known;
    this.laneIndexes.set(branch, this.lanes.length);
    return this.lanes.push({ name: branch === null ? "(no branch)" : this.name(branch) }) - 1;
  }

  /** An address tells two people apart, and stays off the page. */
  private author({ name, email }: Person): number {
    const identity = email.toLowerCase() || name;
    const index =
      this.authorIndexes.get(identity) ?? this.authors.push(this.name(name) || "Unknown") - 1;
    this.authorIndexes.set(identity, index);
    return index;
  }

  private name(stored: string): string {
    const name = this.line(stored);
    this.nameBytes += embeddedSize(name);
    return name;
  }

  private readonly redacted = memoised((stored: string): string =>
    escapeControls(this.redactor.text(stored)).trim(),
  );
}
