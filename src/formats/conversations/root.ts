export { statOf } from "./tree.js"; // SHIM
