export { commitsUpToHead } from "./log.js"; // SHIM
export { isOwnCommit } from "./log.js"; // SHIM
export { type LoggedCommit } from "./log.js"; // SHIM
export { firstAuthorOf } from "./file-history.js"; // SHIM
