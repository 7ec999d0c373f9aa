export { findTranscript, type WantedTranscript } from "./find.js";
export { readTranscript, type TranscriptOptions } from "./read.js";
export type { Transcript, TranscriptAgent } from "./types.js";
