import * as v from "valibot";
import { field, flag, text } from "../../entry/fields/common.js";
import { savepointDraftSchema } from "../../formats/savepoints/compose.js";
import { dropSavepoint, listSavepoints, searchSavepoints } from "../../index.js";
import { NegativeAnswer, UsageError } from "../../support/errors.js";
import { boundedList } from "../bounded.js";
import { DEFAULT_LIMIT, defineTool, limitField } from "../tool.js";

export default defineTool({
  description:
    "Drop a savepoint: one sentence that fixes a decision, insight or drift at the moment it becomes clear. Show the user the tag that comes back. It also lists, searches and reads earlier ones.",
  readOnly: false,
  schema: v.object({
    action: field(v.picklist(["drop", "list", "search", "read"]), "drop by default"),
    ...savepointDraftSchema.entries,
    content: field(text, "For drop: the thought, in one sentence that stands alone"),
    private: field(flag, "For drop: true keeps it off remotes"),
    query: field(text, "For search and read: words, or an id"),
    limit: limitField,
  }),
  async run({ repo }, { action = "drop", query, limit = DEFAULT_LIMIT, ...input }) {
    const required = (name: string, value: string | undefined): string => {
      if (value?.trim()) return value;
      throw new UsageError(`'${action}' needs a '${name}'`, { hint: "give one" });
    };
    if (action === "drop") {
      const { private: isPrivate, content, ...rest } = input;
      const draft = { ...rest, content: required("content", content) };
      const { tag, entry } = await dropSavepoint(repo, draft, { private: isPrivate });
      return { id: entry?.id, tag };
    }
    const options = { project: input.project, limit: limit + 1 };
    const hits = await (action === "list"
      ? listSavepoints(repo, options)
      : searchSavepoints(repo, required("query", query), options));
    const [first] = hits;
    if (action === "read" && !first) throw new NegativeAnswer(`no savepoint matches '${query}'`);
    if (action === "read" && first && hits.length === 1) {
      const { entry, ...whole } = first;
      return whole;
    }
    const results = hits.map(({ id, createdAt, savepoint, source }) => ({
      id,
      createdAt,
      savepoint,
      source,
    }));
    return boundedList(results, limit);
  },
});
