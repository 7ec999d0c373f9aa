import { join } from "node:path";
import type { Environment } from "../../git/run.js";

export const copilotFolder = (env: Environment, home: string): string =>
  env.COPILOT_HOME || join(home, ".copilot");

export const SESSIONS = "session-state";
export const EVENTS = "events.jsonl";
