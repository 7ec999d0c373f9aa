export { readPosition } from "./head.js"; // SHIM
export { hashOfRefs } from "./branches.js"; // SHIM
