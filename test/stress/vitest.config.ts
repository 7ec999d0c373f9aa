import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// `npm run stress -- --mode short` is the form that CI runs. STRESS_SEED picks another run, and
// STRESS_KILLS another number of kills for the full form.
export default defineConfig(({ mode }) => ({
  plugins: base.plugins,
  test: {
    ...base.test,
    include: ["test/stress/*.test.ts"],
    exclude: [],
    testTimeout: 30 * 60_000,
    fileParallelism: false,
    // One more than the cores, since each batch of kills also waits for the disk.
    maxConcurrency: availableParallelism() + 1,
    provide: {
      short: mode === "short",
      seed: Number(process.env.STRESS_SEED ?? 1),
      scale: Number(process.env.STRESS_KILLS ?? 10_000) / 10_000,
    },
  },
}));
