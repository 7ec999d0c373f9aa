// The log keeps these in our folder under the git directory. The list of stores names them too.

export const INDEX_FOLDER = "index";
/** `git fetch --prune` in a mirror deletes the log and its reflog, so the tip is kept here too. */
export const LAST_TIP = "last-tip";
/** Starts the name of a file for each log that vanished. Its tip ends the name. */
export const LOST_TIP = "lost-tip-";
