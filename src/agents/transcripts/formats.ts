import { memoised } from "../../support/memoised.js";
import type { TranscriptFormat } from "../dialogue/format.js";
import { DECLARATIONS } from "../list.js";
import { EXPORT_FORMATS } from "./exports.js";
import type { Transcript } from "./transcript.js";

export interface NamedFormat extends TranscriptFormat {
  agent: Transcript["agent"];
  /** True for a chat service's export, which holds many chats. */
  isExport?: true;
}

/** Every format, in the order in which they are tried on a record. */
export const loadFormats = memoised(async (): Promise<NamedFormat[]> => {
  const ofAgents = DECLARATIONS.map(async (agent) => ({
    ...(await agent.reader()).format,
    agent: agent.name,
  }));
  return [...(await Promise.all(ofAgents)), ...EXPORT_FORMATS];
});
