import * as v from "valibot";
import { count, field, text } from "../../entry/fields/common.js";
import { showCheckpoint } from "../../index.js";
import { decodeText } from "../../support/text.js";
import { bounded, MAX_CHARACTERS, pageOf, sizeOf } from "../bounded.js";
import { defineTool } from "../tool.js";

export default defineTool({
  description:
    "Show one checkpoint with its saved response. A long response comes in pages: pass nextOffset as offset for the next.",
  readOnly: true,
  schema: v.object({
    id: field(text, "An id, six or more letters of one, or a conversation; by default the latest"),
    offset: field(count, "Where in the response to start, in characters"),
  }),
  async run({ repo }, { id, offset = 0 }) {
    const shown = await showCheckpoint(repo, id);
    const { rescue, fingerprint, ...entry } = shown.entry;
    if (!shown.response) return entry;
    const facts = offset > 0 ? { id: entry.id } : bounded(entry, MAX_CHARACTERS / 2);
    const whole = decodeText(shown.response);
    const response = pageOf(whole, offset, MAX_CHARACTERS - sizeOf(facts) - 100);
    const end = offset + response.length;
    return { ...facts, response, nextOffset: end < whole.length ? end : undefined };
  },
});
