import type { Entry } from "../../entry/schema.js";
import type { DateOrder } from "../../formats/notes/dates.js";
import type { Repository } from "../../git/repository.js";
import type { Log } from "../../log/log.js";
import type { Incoming } from "../../log/merge.js";
import type { Counted } from "../../support/lists.js";
import type { Workspace } from "../../support/workspace.js";
import type { ArrivedFiles } from "../share/files/receive.js";
import type { Understood } from "./understood.js";

export interface ImportOptions {
  /** Reports what would be added, and writes nothing. */
  dryRun?: boolean;
  /** Overrides each format's own rule on whether its entries are private. */
  private?: boolean;
  /** How to read a date such as 03/04/2026. */
  dateOrder?: DateOrder;
  /** The date for whatever states none. */
  date?: Date;
}

/** What every reader of one import shares. */
export interface Job {
  repo: Repository;
  options: ImportOptions;
  workspace: Workspace;
  /** The log as it was before the import, once a reader has needed it. */
  log?: Promise<Log>;
  /** The decision records planned so far and the notes in the log, both newest first. */
  decisionRecords?: Entry[];
  importedNotes?: Promise<Entry[]>;
}

export interface Source {
  /** As the user would name it. */
  name: string;
  /** For messages: the name in quotes, or `standard input`. */
  label: string;
  /** A regular file that holds its bytes. */
  path: string;
  /** What entries record as their source. Undefined for a stream. */
  origin: string | undefined;
  /** True when it was found in a folder, and so may be anything. */
  isFound?: boolean;
}

export type SourceFile = Pick<Source, "path" | "label">;

/** An entry that a source holds. */
export interface Taken {
  id: string;
  title: string;
  createdAt: string;
  private: boolean;
  line?: number;
}

export interface PassedOver {
  line?: number;
  what: string;
  reason: string;
}

export interface Candidate extends Incoming {
  /** Undefined for a bundle's records, which are copied unread. */
  taken?: Taken;
  /** What to tell the user if it is added: a phrase that follows "3 checkpoints from 'file'". */
  caveat?: Caveat;
  /** Present for a hand-kept note. */
  understood?: Understood;
}

export interface Caveat {
  phrase: string;
  hint?: string;
}

/** What a reader found in one source. Nothing is written until every source has a plan. */
export interface Plan {
  format: string;
  /** Oldest first. */
  candidates: Counted<Candidate>;
  /** How many the reader already knows the log to have. */
  present?: number;
  passedOver: PassedOver[];
  /** Runs once the records are in the log, with the ids that were new. Returns the files that came. */
  finish?(added: string[]): Promise<ArrivedFiles[]>;
}

/** A kind of file that `import` reads. */
export interface Reader {
  /** `head` is the start of the file as text, without leading white space. */
  recognises(source: Source, head: string): boolean | Promise<boolean>;
  /** True when such a file is passed over in a folder. */
  onlyWhenNamed?: boolean;
  /** Undefined when the file turns out to be in no known format. */
  plan(job: Job, source: Source): Promise<Plan | undefined>;
}

export interface Planned extends Pick<Source, "name" | "label"> {
  plan: Plan;
}
