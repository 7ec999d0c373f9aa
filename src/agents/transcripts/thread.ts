export { labelOfDialogue as labelOfThread } from "../dialogue/dialogue.js"; // SHIM
export { NEW_DIALOGUE as NEW_THREAD } from "../dialogue/dialogue.js"; // SHIM
