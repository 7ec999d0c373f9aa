import { defineConfig } from "vitest/config";
import { PAGE_MODULE, pageSource } from "./bin/timeline-page.mjs";

export default defineConfig({
  plugins: [
    {
      name: "timeline-page",
      resolveId: (id) => (id === PAGE_MODULE ? `\0${id}` : undefined),
      load: (id) => (id === `\0${PAGE_MODULE}` ? pageSource() : undefined),
    },
    {
      // Under vite's `development` condition, micromark asserts and logs at every character.
      name: "libraries-as-bundled",
      configResolved: ({ ssr }) => void Object.assign(ssr.resolve ?? {}, { conditions: ["node"] }),
    },
  ],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/stress/**"],
    globalSetup: ["test/support/build.ts", "test/support/run-folder.ts"],
    setupFiles: "test/support/seal.ts",
    // Importing the source again would cost each file a second.
    isolate: false,
    provide: { quick: true },
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // The default spares one core, which halves the speed of a two-core machine.
    maxWorkers: "100%",
    slowTestThreshold: 10_000,
  },
});
