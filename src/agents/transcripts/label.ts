export { labelFrom } from "../dialogue/label.js"; // SHIM
