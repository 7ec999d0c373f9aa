import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// run.mjs starts vitest with this file, inside the namespace and with a cleared environment.
export default defineConfig(({ mode }) => ({
  test: {
    include: [`test/real-agents/${mode === "record" ? "recording" : "stories"}/*.story.ts`],
    globalSetup: "test/support/build.ts",
    reporters: "verbose",
    // The limit only ends a run that hangs.
    testTimeout: 20 * 60_000,
    maxWorkers: Math.min(availableParallelism(), 4),
    // The agents have timeouts of their own, for hooks and MCP servers, that a busy machine can miss.
    retry: 2,
    isolate: false,
  },
}));
