import { inject } from "vitest";
import {
  amend,
  forgetCheckpoint,
  listCheckpoints,
  pullCheckpoints,
  purgeCheckpoints,
  pushCheckpoints,
  save,
} from "../../src/index.js";
import type { Entry, EntryInput, PurgeTarget, PushOptions } from "../../src/index.js";
import { blobId } from "../../src/git/object-format.js";
import { RescueStore } from "../../src/worktree/rescue/store.js";
import { tickAtEachStep } from "../support/clock.js";
import { Scratch, scratchRepo } from "../support/scratch.js";

/** A clone, driven through the library. Each step opens it afresh, as a command would. */
export class Member extends Scratch {
  async save(title: string, input: EntryInput = {}) {
    return save(await this.open(), { title, ...input });
  }

  async amend(id: string, input: EntryInput) {
    return amend(await this.open(), id, input);
  }

  async push(options?: PushOptions) {
    return pushCheckpoints(await this.open(), options);
  }

  async pull(remote?: string) {
    return pullCheckpoints(await this.open(), { remote });
  }

  async forget(id: string) {
    return forgetCheckpoint(await this.open(), id);
  }

  async purge(target: PurgeTarget) {
    return purgeCheckpoints(await this.open(), target);
  }

  async entries() {
    const entries: Entry[] = [];
    for await (const entry of listCheckpoints(await this.open())) entries.push(entry);
    return entries;
  }

  async titles() {
    return (await this.entries()).map(({ title }) => title).sort();
  }
}

/** A bare remote with one commit, and a way to clone it as anyone. A second clone sets the clock ticking. */
export async function scratchTeam() {
  const seed = await scratchRepo();
  await seed.git("clone", "--quiet", "--bare", ".", "../remote.git");
  const remote = seed.at("../remote.git");
  let clones = 0;
  const join = async (who: string, url = remote.dir, ...options: string[]) => {
    const folder = seed.path(`../${who}-${++clones}`);
    // The stress tests start processes of their own, which keep the real time.
    if (clones === 2 && inject("quick")) tickAtEachStep();
    const identity = [
      "-c",
      `user.name=Developer ${who.toUpperCase()}`,
      "-c",
      `user.email=${who}@example.com`,
    ];
    await seed.git("clone", "--quiet", ...identity, ...options, url, folder);
    return new Member(folder, seed.env);
  };
  return { remote, join };
}

/** The bytes of every object in a repository, reachable or not. */
export function everyObject(repo: Scratch) {
  return repo.git("cat-file", "--batch-all-objects", "--batch");
}

/** The same, once git has deleted what nothing refers to. */
export async function afterPruning(repo: Scratch) {
  await repo.git("gc", "--quiet", "--prune=now");
  return everyObject(repo);
}

/** The ids of the checkpoints whose files a remote holds. */
export async function filesOn(remote: Scratch) {
  const format = "--format=%(refname:lstrip=4)";
  const ids = await remote.git("for-each-ref", format, "refs/checkpoints/files");
  return ids.split("\n").filter(Boolean).sort();
}

/** Whether a clone has a file's content, in the rescue store or among git's objects. */
export async function holdsContent(clone: Scratch, content: string) {
  const repo = await clone.open();
  return (await new RescueStore(repo).readBlob(blobId(repo, Buffer.from(content)))) !== null;
}
