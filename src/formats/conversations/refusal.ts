import { NegativeAnswer } from "../../support/errors.js";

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

/** Why the files were not written, in the publisher's vocabulary. */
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
