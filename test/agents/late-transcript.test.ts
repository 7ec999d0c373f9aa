import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { awaitTranscript } from "../../src/actions/agent-hooks/late-transcript.js";
import { scratchFolder } from "../support/scratch.js";

test("a hook waits for a transcript that is written late, but not for one that never is", async () => {
  const folder = scratchFolder();
  const transcriptPath = folder.write("events.jsonl", "old\n");
  utimesSync(transcriptPath, 1000, 1000);
  await awaitTranscript({ transcriptPath, transcriptDueAt: Date.now() + 3_600_000 });

  setTimeout(() => folder.write("events.jsonl", "new\n"), 30);
  await awaitTranscript({ transcriptPath, transcriptDueAt: Date.now() + 10 });
  expect(folder.read("events.jsonl")).toBe("new\n");
});
