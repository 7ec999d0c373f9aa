export { listWorktreeFiles } from "./paths.js"; // SHIM
