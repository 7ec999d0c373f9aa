export { carriedOn } from "../../dialogue/carry-on.js"; // SHIM
