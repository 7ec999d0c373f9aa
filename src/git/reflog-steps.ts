export { readBranchSteps } from "./reflog.js"; // SHIM
export { readHeadSteps } from "./reflog.js"; // SHIM
export { type Branch } from "./reflog.js"; // SHIM
export { type BranchStep } from "./reflog.js"; // SHIM
export { type HeadStep } from "./reflog.js"; // SHIM
