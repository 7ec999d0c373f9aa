export { isSafeName } from "../../worktree/rescue/work-tree.js"; // SHIM
export { savedWork, type KnownFile } from "../resume/drift/saved-work.js"; // SHIM
