import { handoffNotes, sessionNotes } from "./document.js";
import { memoryNotes } from "./memory.js";
import type { NoteFormat } from "./note.js";
import { snapshotNotes } from "./snapshot.js";

/** The hand-kept files that `import` reads. When two fit a file, the earlier one reads it. */
export const NOTE_FORMATS: readonly NoteFormat[] = [
  snapshotNotes,
  memoryNotes,
  sessionNotes,
  handoffNotes,
];
