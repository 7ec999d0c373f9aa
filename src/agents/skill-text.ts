export { SKILL_TEXT } from "./skill.js"; // SHIM
