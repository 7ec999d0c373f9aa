export { modified, orElse } from "../folders.js"; // SHIM
