export { configuredProjections, isProjectionName, PROJECTIONS, type ProjectionName } from "./list.js"; // SHIM
