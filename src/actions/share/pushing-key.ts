import { authorKey, ownAuthorKey } from "../../entry/author-key.js";
import { changeConfig } from "../../git/config.js";
import type { Repository } from "../../git/repository.js";
import { errorText, UserError } from "../../support/errors.js";
import { isAuthorKey } from "./transport.js";

export function pushingKey(repo: Repository): string {
  const key = ownAuthorKey(repo);
  if (key === authorKey("")) {
    throw new UserError("cannot share checkpoints without an e-mail address", {
      hint: "set one with 'git config user.email <address>'",
    });
  }
  if (isAuthorKey(key)) return key;
  throw new UserError(`the setting 'checkpoint.authorKey' is '${key}', which cannot name a ref`, {
    hint: "remove it with 'git config --unset checkpoint.authorKey'",
  });
}

/** Stores the key, so that the user keeps the same shared ref after a change of address. */
export async function pinKey(repo: Repository, key: string): Promise<void> {
  if (repo.config.text("checkpoint.authorKey") !== undefined) return;
  try {
    await changeConfig(repo, { set: "checkpoint.authorKey", value: key });
  } catch (error) {
    repo.reporter.warn(`cannot pin your author key: ${errorText(error)}`);
  }
}
