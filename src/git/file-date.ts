export { committedAt } from "./file-history.js"; // SHIM
