export { hidesFailure } from "../../dialogue/commands.js"; // SHIM
