export { readAttributes } from "./paths.js"; // SHIM
