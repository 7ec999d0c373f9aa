import type { EntryInput } from "../entry/schema.js";

/** What a save holds so far. */
export interface Draft {
  input: EntryInput;
  response: Buffer | undefined;
  /** When the response was given, if it came from a transcript that says. */
  respondedAt?: number;
}
