import * as v from "valibot";
import { field, flag, timestamp } from "../../entry/fields/common.js";
import { status } from "../../index.js";
import { parseTimestamp } from "../../support/time.js";
import { boundedList } from "../bounded.js";
import { between, defineTool } from "../tool.js";

const DEFAULT_LIMIT = 25;

export default defineTool({
  description:
    "List who is working where: each live branch, worktree and conversation, the user's and teammates', with its status, next steps, open questions and what it waits for. Lost, interrupted and blocked work comes first.",
  readOnly: true,
  schema: v.object({
    since: field(timestamp, "How far back to look, as an ISO 8601 date; 14 days by default"),
    all: field(flag, "True adds merged and deleted branches, and closed conversations"),
    limit: field(between(1, 50), `The most results; ${DEFAULT_LIMIT} by default`),
  }),
  async run({ repo }, { since = "", all, limit = DEFAULT_LIMIT }) {
    const { rows, lastPull } = await status(repo, {
      since: parseTimestamp(since) ?? undefined,
      all,
    });
    const results = rows.map((row) => ({ ...row, author: row.author.name }));
    return { ...boundedList(results, limit), lastPull };
  },
});
