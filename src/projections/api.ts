export * from "./conversations/api.js";
export { PROJECTIONS, type ProjectionName } from "./names.js";
export type { RenderOptions, RenderResult } from "./options.js";
export { render } from "./render.js";
