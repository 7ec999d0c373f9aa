export { changeConfig } from "./config.js"; // SHIM
export { localConfigValues } from "./config.js"; // SHIM
export { gitVariable } from "./setup.js"; // SHIM
export { gitVersion } from "./setup.js"; // SHIM
