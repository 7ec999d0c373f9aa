import type { Entry, EntryInput } from "../entry/schema.js";
import type { Repository } from "../git/repository.js";

export interface SaveContext {
  input: EntryInput;
  response: Buffer | undefined;
  /** Called once the entry is in the log. It must not throw. */
  onSaved(entry: Entry): void;
}

/** Adds what an agent's environment, transcript and spool know. What the caller gave wins. */
export function withAgentContext(
  _repo: Repository,
  input: EntryInput,
  response: Buffer | undefined,
  _transcript: string | undefined,
): Promise<SaveContext> {
  return Promise.resolve({ input, response, onSaved: () => undefined });
}
