import type { Repository } from "../../git/repository.js";

const MIB = 2 ** 20;

export interface RescueSettings {
  capture: boolean;
  days: number;
  maxFileSize: number;
  maxSize: number;
  maxFiles: number;
  maxTotal: number;
}

export function rescueSettings({ config }: Repository): RescueSettings {
  const days = config.number("checkpoint.rescueDays", 30);
  return {
    capture: config.boolean("checkpoint.captureWorktree", true) && days > 0,
    days,
    maxFileSize: config.number("checkpoint.rescueMaxFileSize", 10 * MIB),
    maxSize: config.number("checkpoint.rescueMaxSize", 64 * MIB),
    maxFiles: config.number("checkpoint.rescueMaxFiles", 1000),
    maxTotal: config.number("checkpoint.rescueMaxTotal", 1024 * MIB),
  };
}
