export type { Transcript, TranscriptAgent } from "./transcript.js"; // SHIM
