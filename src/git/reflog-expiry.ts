export { clearReflogs } from "./reflog.js"; // SHIM
export { pruneReflog } from "./reflog.js"; // SHIM
