import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// `npm run stress -- --mode short` is the form that CI runs. STRESS_SEED picks another run.
export default defineConfig(({ mode }) => ({
  test: {
    ...base.test,
    include: ["test/stress/*.test.ts"],
    exclude: [],
    testTimeout: 30 * 60_000,
    fileParallelism: false,
    provide: { short: mode === "short", seed: Number(process.env.STRESS_SEED ?? 1) },
  },
}));
