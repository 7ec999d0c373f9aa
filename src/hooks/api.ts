export { doctor, type DoctorOptions, type DoctorReport } from "../doctor/doctor.js";
export type { Finding as DoctorFinding } from "../doctor/finding.js";
export { why, type WhyAnswer, type WhyOptions, type WhyTie } from "../why/why.js";
export { initRepository, uninstallRepository } from "./setup/install.js";
export type { InitOptions, SetupReport, UninstallOptions } from "./setup/install.js";
export type { SetupChange, SetupTask } from "./setup/plan.js";
export { checkWork, watchWork, type WatchEvent, type WatchOptions } from "./watch.js";
