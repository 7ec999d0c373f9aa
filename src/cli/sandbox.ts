import { DECLARATIONS } from "../agents/list.js";
import type { Environment } from "../git/run.js";
import type { UserError } from "../support/errors.js";

const READ_ONLY = /EROFS|Read-only file system/;
// The sandboxes of macOS and Windows refuse a write as if its permissions were wrong.
const REFUSED = /^(?!cannot read).*(EPERM|EACCES|Operation not permitted|Permission denied(?! \())/;

const ADVICE =
  "use the 'checkpoint' MCP server's tools (such as save), or ask for approval to run this command outside the sandbox";

/** An error's hint, with what to do when an agent's sandbox may be the cause. */
export function withSandboxAdvice(error: UserError, env: Environment): string | undefined {
  const { message, hint } = error;
  const inAgent = DECLARATIONS.some(({ env: { sessionId, marker } }) =>
    [sessionId, marker].some((name) => name && env[name]),
  );
  const isSandboxed = env.CODEX_SANDBOX || env.CODEX_SANDBOX_NETWORK_DISABLED;
  const isReadOnly = READ_ONLY.test(message);
  if (!isReadOnly && !((inAgent || isSandboxed) && REFUSED.test(message))) return hint;
  if (isSandboxed) return `the sandbox forbids this write, so ${ADVICE}`;
  return `${hint ? `${hint}, or ` : ""}in an agent's sandbox ${ADVICE}`;
}
