import * as v from "valibot";
import { reasonsIn } from "../../actions/why/reasons.js";
import { text } from "../../entry/fields/common.js";
import { why } from "../../index.js";
import { boundedList } from "../bounded.js";
import { DEFAULT_LIMIT, defineTool, limitField, summaryOf } from "../tool.js";

export default defineTool({
  description:
    "Find the checkpoints, with their decisions and findings, behind a commit, a file or one line. The target is a commit, a range such as main..HEAD, a path, or path:line.",
  readOnly: true,
  schema: v.object({ target: text, limit: limitField }),
  async run({ repo }, { target, limit = DEFAULT_LIMIT }) {
    const answers = await why(repo, target, { limit: limit + 1 });
    const results = answers.map((answer) => {
      const lists = Object.fromEntries(reasonsIn(answer).map(({ name, items }) => [name, items]));
      return { ...summaryOf(answer), why: answer.why, ...lists };
    });
    return boundedList(results, limit);
  },
});
