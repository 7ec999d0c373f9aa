import { join } from "node:path";
import type { Environment } from "../../git/run.js";

export const withHome = (path: string, home: string): string =>
  path.replace(/^~(?=$|[\\/])/, () => home);

export function agentFolder(env: Environment, home: string): string {
  return withHome(env.PI_CODING_AGENT_DIR || join(home, ".pi", "agent"), home);
}
