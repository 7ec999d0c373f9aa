export { isSubstantive } from "../dialogue/substance.js"; // SHIM
