import * as v from "valibot";
import { field, flag, text, timestamp } from "../../entry/fields/common.js";
import { LISTED_KINDS } from "../../entry/schema.js";
import { search } from "../../index.js";
import { collect } from "../../support/lists.js";
import { parseTimestamp } from "../../support/time.js";
import { describeRetirement } from "../../threads/marks.js";
import { boundedList } from "../bounded.js";
import { DEFAULT_LIMIT, defineTool, limitField, summaryOf } from "../tool.js";

const moment = (time: string | undefined, timeOfDay: string): Date | undefined =>
  (time && parseTimestamp(time.length === 10 ? `${time}T${timeOfDay}` : time)) || undefined;

export default defineTool({
  description:
    "Find checkpoints that hold every word of a query, in any field or the saved response, best first. When none does, it gives the nearest and says so. Put a phrase in double quotes. Use show for the whole of one.",
  readOnly: true,
  schema: v.object({
    query: text,
    any: field(flag, "True finds any of the words or their forms, with what is in force first"),
    limit: limitField,
    kind: v.optional(v.picklist(LISTED_KINDS)),
    branch: v.optional(text),
    author: field(text, "Any part of a name or an e-mail address"),
    conversation: v.optional(text),
    since: field(timestamp, "An ISO 8601 date or time"),
    until: field(timestamp, "An ISO 8601 date or time"),
  }),
  async run({ repo }, { query, limit = DEFAULT_LIMIT, since, until, ...filters }) {
    const words = (query.match(/"[^"]*"|[^\s"]+/g) ?? []).map((word) => word.replaceAll('"', ""));
    const period = { since: moment(since, "00:00:00"), until: moment(until, "23:59:59.999") };
    const options = { ...filters, ...period, limit: limit + 1 };
    const exact = await collect(search(repo, words, options));
    const fallsBack = exact.length === 0 && !filters.any;
    const hits = fallsBack ? await collect(search(repo, words, { ...options, any: true })) : exact;
    const results = hits.map((hit) => ({
      ...summaryOf(hit),
      match: { field: hit.match.field, snippet: hit.match.snippet },
      retired: hit.retired?.map(
        ({ kind, text, retired: by }) => `${text} ${by && describeRetirement(kind, by)}`,
      ),
    }));
    const note = "No checkpoint holds every word. These hold some of them, most relevant first.";
    return { ...(fallsBack && hits.length > 0 && { note }), ...boundedList(results, limit) };
  },
});
