export { refsContaining } from "./refs.js"; // SHIM
export { hasAllObjects } from "./revisions.js"; // SHIM
export { listBlobs } from "./commits.js"; // SHIM
