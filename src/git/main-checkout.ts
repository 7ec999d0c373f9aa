export { mainCheckout } from "./worktrees.js"; // SHIM
