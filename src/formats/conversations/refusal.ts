import { NegativeAnswer } from "../../support/errors.js";
import { truncate } from "../../support/text.js";

export type RefusalStatus =
  | "invalid-request"
  | "request-review-required"
  | "conflict"
  | "ownership-conflict"
  | "recovery-required"
  | "rolled-back"
  | "rolled-back-with-cleanup-warning"
  | "failed";

const MAX_DETAILS = 200;

/** Why the files were not written. `status` is one of the publisher protocol's. */
export class Refusal extends NegativeAnswer {
  readonly details: readonly string[];

  constructor(
    readonly status: RefusalStatus,
    readonly reason: string,
    { hint, details = [] }: { hint?: string; details?: readonly string[] } = {},
  ) {
    super(`${status}: ${reason}`, { hint });
    this.details = details.slice(0, MAX_DETAILS);
  }
}

/** Quotes a user's text in a message, where it must not run on. */
export const quoted = (text: string): string => `'${truncate(text, 80)}'`;
