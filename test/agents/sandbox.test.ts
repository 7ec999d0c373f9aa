import { expect, test } from "vitest";
import { withSandboxAdvice } from "../../src/cli/sandbox.js";
import { UserError } from "../../src/index.js";

const READ_ONLY = "cannot write to '.git/objects': read-only file system (EROFS)";
const REFUSED = "cannot write to '.git/objects': operation not permitted (EPERM)";
const CODEX = { CODEX_THREAD_ID: "1" };

test.each([
  [
    READ_ONLY,
    { ...CODEX, CODEX_SANDBOX_NETWORK_DISABLED: "1" },
    /^the sandbox forbids.*MCP.*approval/,
  ],
  [READ_ONLY, {}, /^usual, or in an agent's sandbox.*MCP/],
  [REFUSED, { CODEX_SANDBOX: "seatbelt" }, /^the sandbox forbids/],
  ["git update-ref failed: cannot lock ref: Permission denied", CODEX, /^usual, or .*MCP/],
  [REFUSED, {}, /^usual$/],
  ["cannot read 'a': permission denied (EACCES)", CODEX, /^usual$/],
  ["git push failed: Permission denied (publickey)", CODEX, /^usual$/],
])("%s, with %o, is advised %s", (message, env, advice) => {
  expect(withSandboxAdvice(new UserError(message, { hint: "usual" }), env)).toMatch(advice);
});
