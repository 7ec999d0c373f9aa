import type { Payload } from "../../agents/payload.js";
import { writtenAt } from "../../agents/transcripts/written.js";
import { sleep } from "../../support/time.js";

const MAX_WAIT_MS = 400;
const POLL_MS = 10;

/** Waits briefly for a transcript to be written up to the event, as its agent is about to do. */
export async function awaitTranscript({ transcriptPath, transcriptDueAt }: Payload): Promise<void> {
  if (transcriptPath === undefined || transcriptDueAt === undefined) return;
  const deadline = Math.min(transcriptDueAt, Date.now()) + MAX_WAIT_MS;
  while (Date.now() < deadline && (await writtenAt(transcriptPath)) < transcriptDueAt) {
    await sleep(POLL_MS);
  }
}
