import { getSystemErrorMap } from "node:util";

export const EXIT = { ok: 0, negative: 1, fatal: 128, usage: 129, closedPipe: 141 } as const;

interface Advice {
  /** What to do about it. */
  hint?: string;
  cause?: unknown;
}

/** A failure that the user can act on. The message is lowercase, with no full stop. */
export class UserError extends Error {
  readonly hint: string | undefined;
  readonly exitCode: number = EXIT.fatal;

  constructor(message: string, { hint, cause }: Advice = {}) {
    super(message, { cause });
    this.hint = hint;
  }
}

/** The command line itself is wrong. */
export class UsageError extends UserError {
  override readonly exitCode = EXIT.usage;
}

/** The question was fine and the answer is no: no match, a conflict, a stale file. */
export class NegativeAnswer extends UserError {
  override readonly exitCode = EXIT.negative;
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** The system's words for a system error, and the message of any other. */
export function errorText(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno, code } = error as NodeJS.ErrnoException;
  const known = errno === undefined ? undefined : getSystemErrorMap().get(errno);
  return known ? `${known[1]} (${code ?? known[0]})` : error.message;
}

const REMEDIES: Record<string, string> = {
  ENOSPC: "free some disk space and try again",
  EDQUOT: "free some disk space and try again",
  EFBIG: "raise the file size limit and try again",
  EROFS: "make the file system writable and try again",
  EACCES: "check its permissions",
  EPERM: "check its permissions",
  ENOENT: "check the path",
  ENOTDIR: "check the path",
  EISDIR: "name a file, not a folder",
};

/** Wraps a system error as "cannot <action>: <the system's words>". */
export function cannot(action: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const hint = REMEDIES[errorCode(error) ?? ""];
  return new UserError(`cannot ${action}: ${errorText(error)}`, { hint, cause: error });
}
