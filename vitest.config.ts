import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/stress/**"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/seal.ts",
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // The default spares one core, which halves the speed of a two-core machine.
    maxWorkers: "100%",
    slowTestThreshold: 10_000,
  },
});
