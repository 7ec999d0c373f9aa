import type { Entry } from "../../entry/schema.js";
import { projectionMatcher } from "../../formats/list.js";
import { findEntry } from "../../log/find.js";
import { key } from "../../log/keys.js";
import type { Log } from "../../log/log.js";
import { NegativeAnswer } from "../../support/errors.js";
import { isFromElsewhere } from "../../worktree/rescue/carried.js";
import { readManifest, type SavedFile } from "../../worktree/rescue/manifest.js";
import { whyNoFiles, type Rescued } from "../../worktree/rescue/rescued.js";
import { RescueStore } from "../../worktree/rescue/store.js";
import { adviseOnPath } from "../restore/select.js";
import { readLastRequest } from "./last-request.js";

/** The checkpoint to go back to, and the files that it kept. It refuses one that cannot say enough. */
export async function chooseTarget(log: Log, name: string | undefined): Promise<Rescued> {
  const entry = await (name === undefined
    ? beforeLastRequest(log)
    : findEntry(log, name).catch((error: unknown) => adviseOnPath(error, name)));
  return { entry, files: await filesOf(log, entry) };
}

async function beforeLastRequest(log: Log): Promise<Entry> {
  const { id } = readLastRequest(log.repo);
  const entry = id && (await log.get(id));
  if (entry) return entry;
  const here = [key.madeHere, key.kind("snapshot"), key.worktree(log.repo.root)];
  const latest = await log.first({ keys: here });
  const named = latest
    ? `name a checkpoint, such as the latest: 'git checkpoint rewind ${latest.id}'`
    : "save a checkpoint before the next one";
  throw id
    ? new NegativeAnswer("the checkpoint from before the latest request was forgotten", {
        hint: named,
      })
    : new NegativeAnswer("no agent's request has been recorded in this worktree", {
        hint: `${named}; 'git checkpoint init --agent <name>' records each request`,
      });
}

async function filesOf({ repo }: Log, entry: Entry): Promise<SavedFile[]> {
  const { id, git, kind, rescue } = entry;
  const refuse = (cause: string, hint = "name another from 'git checkpoint log'"): never => {
    throw new NegativeAnswer(`cannot rewind to ${id}: ${cause}`, { hint });
  };
  const files = readManifest(new RescueStore(repo), entry);
  if (entry.imported || isFromElsewhere(repo, entry)) {
    const cause = "it was not saved in this clone, so it does not describe this work tree";
    refuse(
      cause,
      files ? `'git checkpoint restore ${id}' writes the files that came with it` : undefined,
    );
  }
  if (kind === "commit") {
    const hint =
      git?.head && `'git restore --source=${git.head.slice(0, 12)} .' writes that commit's`;
    refuse("a commit's entry does not record the uncommitted files", hint || undefined);
  }
  if (!git?.worktree || git.unavailable) return refuse("it did not record the work tree");
  if (git.head && !(await repo.objects.resolve(`${git.head}^{tree}`))) {
    const hint = files ? `'git checkpoint restore ${id}' writes the files that it kept` : undefined;
    refuse(`its commit ${git.head.slice(0, 12)} is no longer in the repository`, hint);
  }
  // Without a list, all that was uncommitted must be accounted for: rendered, or past the caps.
  const isAccountedFor =
    kind === "snapshot" && entry.fingerprint
      ? !rescue?.manifest && !rescue?.unavailable
      : git.changes.every(({ path }) => projectionMatcher(repo)(path));
  return files ?? (isAccountedFor ? [] : refuse(whyNoFiles(repo, entry)));
}
