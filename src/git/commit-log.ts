export { commitsUpToHead } from "./log.js"; // SHIM
export { isOwnCommit } from "./log.js"; // SHIM
export { type CommitWithFiles as LoggedCommit } from "./log.js"; // SHIM
export { firstAuthorOf } from "./file-history.js"; // SHIM
