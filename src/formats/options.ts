export type { RenderOptions, RenderResult } from "./list.js"; // SHIM
