import { fileURLToPath } from "node:url";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { isInitialised } from "../actions/setup/initialised.js";
import { openRepository, UserError, type Reporter, type Repository } from "../index.js";
import { uniqueBy } from "../support/lists.js";

/** Anew for each call, since settings and branches change. Some clients start us in the home folder. */
export async function openServed(server: Server, reporter: Reporter): Promise<Repository> {
  const here = await openRepository({ reporter });
  if (!here.layout.standalone || !server.getClientCapabilities()?.roots) return here;
  const { roots } = await server.listRoots(undefined, { timeout: 5000 });
  const open = (uri: string): Promise<Repository> =>
    openRepository({ cwd: fileURLToPath(uri), reporter });
  const first = roots[0] ? await open(roots[0].uri) : here;
  if (first.root === here.root) return here;
  // A further root may be a folder that is gone, or no folder at all.
  const rest = await Promise.all(roots.slice(1).map(({ uri }) => open(uri).catch(() => [])));
  return chooseAmong(uniqueBy([first, ...rest.flat()], ({ root }) => root)) ?? first;
}

/** A wrong guess would hand one repository's notes to work on another, so a tie is refused. */
function chooseAmong(opened: Repository[]): Repository | undefined {
  const repositories = opened.filter(({ layout }) => !layout.standalone);
  const initialised = repositories.filter(isInitialised);
  const fitting = initialised.length > 0 ? initialised : repositories;
  if (fitting.length <= 1) return fitting[0];
  const names = fitting.map(({ root }) => `'${root}'`).join(", ");
  throw new UserError(`the workspace has several repositories: ${names}`, {
    hint: "run 'git checkpoint' in a shell in the one that you mean, or start this server with 'git -C <folder>'",
  });
}
