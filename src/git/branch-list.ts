export { branchesByRecency } from "./branches.js"; // SHIM
