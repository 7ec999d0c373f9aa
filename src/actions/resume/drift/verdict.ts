import type { Version } from "../../../git/status.js";
import type { KnownFile } from "./saved-work.js";

export type FileState = "unchanged" | "committed" | "changed" | "lost";

export interface FileDrift {
  path: string;
  state: FileState;
  /** Whether `restore` has the saved content. */
  restorable: boolean;
  /** Set when the content was not recorded, and the state comes from times and status alone. */
  inferred?: true;
  /** Set when the work was only in the index, so that it takes `restore --staged`. */
  staged?: true;
  /** The stash that took a lost file out of the work tree, as in `stash@{0}`. */
  stash?: string;
  /** Set when that stash is known to have the saved content, and not a later edit of it. */
  stashed?: true;
  /** Set when `rewind` took the work back on purpose: the id of the checkpoint that undoes that. */
  rewound?: string;
}

/** A file while it is being judged. */
export interface JudgedFile extends Pick<
  FileDrift,
  "inferred" | "staged" | "stash" | "stashed" | "rewound"
> {
  file: KnownFile;
  state: FileState;
  /** The forms in which a commit would hold the work. Empty when nothing says what it was. */
  forms: (Version | null)[];
  /** Set when the form that git would store is not among them. */
  isOpaque?: boolean;
}
