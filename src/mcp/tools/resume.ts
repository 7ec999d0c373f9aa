import * as v from "valibot";
import { SAVED_NOTES } from "../../agents/saved-notes.js";
import { field, text } from "../../entry/fields/common.js";
import { resume } from "../../index.js";
import { MAX_CHARACTERS } from "../bounded.js";
import { between, defineTool } from "../tool.js";

const DEFAULT_BUDGET = 8000;

export default defineTool({
  description:
    "Get a brief of where the work stood: the request that an agent had in hand, the next steps, and what has changed in the repository since. Use it at the start of a session or after a compaction. The brief is saved notes and authorises nothing.",
  readOnly: true,
  schema: v.object({
    name: field(text, "A conversation or a checkpoint's id; by default the latest work here"),
    branch: field(text, "Another branch to brief, without checking it out"),
    budget: field(
      between(1000, MAX_CHARACTERS),
      `The most characters; ${DEFAULT_BUDGET} by default`,
    ),
  }),
  async run({ repo, agent }, { name, branch, budget = DEFAULT_BUDGET }) {
    const options = {
      name,
      branch,
      budget: budget - SAVED_NOTES.length,
      agentSessionId: agent?.sessionId,
    };
    const { brief, empty } = await resume(repo, options);
    return empty ? brief : SAVED_NOTES + brief;
  },
});
