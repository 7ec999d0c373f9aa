import * as v from "valibot";
import { field, flag, text, texts } from "../../entry/fields/common.js";
import { listDecisions } from "../../index.js";
import { collect } from "../../support/lists.js";
import { boundedList } from "../bounded.js";
import { between, defineTool } from "../tool.js";

const DEFAULT_LIMIT = 50;

export default defineTool({
  description:
    "List the decisions, lessons, context and open questions in force on a branch, each with the handle that retires it. Give paths to see what was decided about files before you change them.",
  readOnly: true,
  schema: v.object({
    paths: field(texts, "Only the items behind these files or folders"),
    branch: field(text, "By default the current one"),
    all: field(flag, "True adds the retired ones, with what replaced them"),
    limit: field(between(1, 200), `The most results; ${DEFAULT_LIMIT} by default`),
  }),
  async run({ repo }, { limit = DEFAULT_LIMIT, ...options }) {
    const items = await collect(listDecisions(repo, { ...options, limit: limit + 1 }));
    return boundedList(
      items.map((item) => ({ ...item, author: item.author?.name })),
      limit,
    );
  },
});
