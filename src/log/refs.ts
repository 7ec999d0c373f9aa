export const LOG_REF = "refs/checkpoints/log";
export const SHARED_REFS = "refs/checkpoints/shared/";
/** On a remote and in a bundle, never in a clone. */
export const FILES_REFS = "refs/checkpoints/files/";
export const PULLED_REFS = "refs/checkpoints/remotes/";
export const NOTES_REF = "refs/notes/checkpoints";

export const RECORD_FILE = "entry.json";
export const RESPONSE_FILE = "response.md";

export interface Origin {
  remote: string;
  authorKey: string;
}

/** Whose a pulled ref is. Undefined for the private log. */
export function originOf(ref: string): Origin | undefined {
  if (!ref.startsWith(PULLED_REFS)) return undefined;
  const split = ref.lastIndexOf("/");
  return { remote: ref.slice(PULLED_REFS.length, split), authorKey: ref.slice(split + 1) };
}
