import { statSync } from "node:fs";
import { createdTime } from "../../entry/record.js";
import { daysMeant, settledOrder, spell, toCreatedAt } from "../../formats/notes/dates.js";
import type { DateOrder, WrittenDate } from "../../formats/notes/dates.js";
import { committedAt } from "../../git/file-history.js";
import { UserError } from "../../support/errors.js";
import { localTimestamp } from "../../support/time.js";
import type { Caveat, Job, Source } from "./plan.js";

export interface Dating {
  createdAt: string;
  /** The date as written, in one spelling. Empty when there was none. */
  stated: string;
  /** Where `createdAt` came from, when not from the text or the user. */
  inferred?: string;
  caveat?: Caveat;
}

/** Dates the notes of one file. */
export class Calendar {
  private readonly order: DateOrder | undefined;
  private standIn: Promise<Dating> | undefined;

  constructor(
    private readonly job: Job,
    private readonly source: Source,
    dates: readonly WrittenDate[],
  ) {
    this.order = job.options.dateOrder ?? settledOrder(dates);
  }

  async date(date: WrittenDate | undefined, line: number): Promise<Dating> {
    if (!date) return (this.standIn ??= this.undated());
    const { dateOrder, date: fallback } = this.job.options;
    const [day, other] = daysMeant(date, this.order);
    const subject = `the date '${date.text}' on line ${line} of ${this.source.label}`;
    if (day === undefined) {
      if (fallback && date.readings.length === 0) return this.undated();
      throw new UserError(`${subject} is not on the calendar`, {
        hint: date.readings.length > 0 ? "check --date-order" : "correct it, or pass --date",
      });
    }
    if (other !== undefined || (date.shortYear && !dateOrder)) {
      const doubt = other ? `may be ${day} or ${other}` : "has two digits for its year";
      throw new UserError(`${subject} ${doubt}`, { hint: "pass --date-order dmy or mdy" });
    }
    const zone = date.unknownZone;
    return {
      createdAt: toCreatedAt(day, date),
      stated: spell(day, date),
      caveat: zone ? { phrase: `named the zone '${zone}', so local time stands in` } : undefined,
    };
  }

  /**
   * Dates a whole file, which is imported even if its date cannot be read. `asOf` is the latest
   * date in its text, and counts if it is later than the stated one and not in the future.
   */
  async dateDocument(
    date: WrittenDate | undefined,
    asOf: WrittenDate | undefined,
    line: number,
  ): Promise<Dating> {
    let problem: UserError | undefined;
    const tried = (written: WrittenDate | undefined): Promise<Dating | undefined> | undefined =>
      written &&
      this.date(written, line).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        problem ??= error;
        return undefined;
      });
    const [stated, latest] = [await tried(date), await tried(asOf)];
    const isLater =
      latest?.stated &&
      createdTime(latest) <= Date.now() &&
      (!stated || createdTime(latest) > createdTime(stated));
    if (isLater) return { ...latest, stated: stated?.stated ?? "" };
    const dating = stated ?? (await this.date(undefined, line));
    if (!problem || !dating.caveat || stated) return dating;
    const phrase = `had a date that is unclear ('${(date ?? asOf)?.text}'), so ${dating.inferred} stands in`;
    return { ...dating, caveat: { phrase, hint: `${problem.hint} on a first import` } };
  }

  private async undated(): Promise<Dating> {
    const { job, source } = this;
    if (job.options.date) return { createdAt: localTimestamp(job.options.date), stated: "" };
    // A checkout sets a file's own time to the present, so its last commit is the better guess.
    const committed = source.origin ? await committedAt(job.repo, source.origin) : undefined;
    const inferred = committed
      ? "the file's last commit"
      : source.origin
        ? "the file's modification time"
        : "the time of the import";
    return {
      createdAt: committed ?? localTimestamp(statSync(source.path).mtime),
      stated: "",
      inferred,
      caveat: {
        phrase: `had no date that could be read, so ${inferred} stands in`,
        hint: "--date sets another on a first import",
      },
    };
  }
}
