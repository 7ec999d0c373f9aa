import { isChatFile } from "../../agents/transcripts/chats.js";
import type { NoteFile } from "../../formats/notes/note-file.js";
import { savepointEntry } from "../../formats/savepoints/entry.js";
import { instantOf } from "../../formats/savepoints/savepoint.js";
import { savepointsIn, type FoundSavepoint } from "../../formats/savepoints/sources.js";
import { defined } from "../../support/json.js";
import { toCandidate } from "./candidate.js";
import type { Candidate, Caveat, Job, PassedOver, Plan, Reader, Source } from "./plan.js";
import { isCompressed, isTrackedSource } from "./source.js";

const STAND_IN = "the date of its message or file";
const UNDATED: Caveat = { phrase: `had no timestamp, so ${STAND_IN} stands in` };

/** An agent's transcript or a chat export, of which only the savepoint tags are taken. */
export const chatReader: Reader = {
  recognises: (source) => isCompressed(source) || isChatFile(source.path),
  async plan(job, source) {
    return { ...(await planSavepoints(job, source, { personal: true })), format: "chat" };
  },
};

interface SavepointOptions {
  /** The text, when the source is not chat history in JSON. */
  file?: NoteFile;
  /** True when the file is personal whether or not git tracks it. */
  personal?: boolean;
}

/** The savepoint tags in one file, outside what we rendered there. */
export async function planSavepoints(
  job: Job,
  source: Source,
  { file, personal = false }: SavepointOptions,
): Promise<Plan> {
  const { repo, options } = job;
  const tags: FoundSavepoint[] = [];
  for await (const found of savepointsIn(source.path, { reporter: repo.reporter })) {
    // The lines around a tag are not stored, and in a large export they would fill memory.
    if (!file?.isRenderedLine(found.source.line ?? 0))
      tags.push({ ...found, before: [], after: [] });
  }
  const isPersonal = personal || (tags.length > 0 && !(await isTrackedSource(job, source)));
  const candidates = tags.map((tag): Candidate => {
    const isDated = instantOf(tag.savepoint.timestamp) !== null;
    const time = (isDated ? undefined : options.date) ?? tag.time;
    const isInferred = !isDated && !options.date;
    const entry = savepointEntry({ ...tag, time }, repo.author());
    const record = defined({
      ...entry,
      private: (options.private ?? (entry.private || isPersonal)) || undefined,
      imported: defined({
        format: "savepoint",
        source: source.origin,
        text: tag.text,
        dateInferred: isInferred ? STAND_IN : undefined,
      }),
    });
    return {
      ...toCandidate({ record }, tag.source.line),
      caveat: isInferred ? UNDATED : undefined,
    };
  });
  return { format: "savepoints", candidates, passedOver: file ? templatesIn(file, tags) : [] };
}

/** Lines that open a tag which the parser did not take. */
function templatesIn(file: NoteFile, tags: FoundSavepoint[]): PassedOver[] {
  const inTags = new Set(
    tags.flatMap(({ source: { line = 0 }, text }) => text.split("\n").map((_, at) => line + at)),
  );
  return [...file.text.matchAll(/^[ \t>]{0,16}<savepoint\b.*/gim)]
    .map(({ 0: what, index }) => ({ line: file.lineOf(index), what: what.trim() }))
    .filter(({ line }) => !inTags.has(line) && !file.isRenderedLine(line))
    .map((item) => ({ ...item, reason: "a template or an incomplete tag" }));
}
