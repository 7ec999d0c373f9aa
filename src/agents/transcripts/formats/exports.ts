export type { Utterance } from "../exports.js"; // SHIM
