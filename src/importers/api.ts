export { exportLog, type ExportOptions, type ExportResult } from "./export.js";
export { importPaths, type ImportedSource, type ImportResult } from "./import.js";
export type { ImportOptions } from "./plan.js";
