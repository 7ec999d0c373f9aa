import * as v from "valibot";
import { renderAfterSave } from "../../actions/render/after-save.js";
import { describeGit } from "../../entry/describe.js";
import { field, flag, text, texts } from "../../entry/fields/common.js";
import { contentSchema, inputSchema } from "../../entry/schema.js";
import { save } from "../../index.js";
import { withClosed } from "../../threads/show.js";
import { defineTool } from "../tool.js";

const { conversations } = contentSchema.entries;

// What is left out is written by the tool itself, or by another command.
const update = v.omit(conversations.wrapped.item, ["document", "marks", "parents", "depth"]);
const content = v.omit(contentSchema, [
  "finished",
  "retires",
  "retiresNotes",
  "checkpointFile",
  "savepoint",
  "responsePrivate",
]);

export default defineTool({
  description:
    "Save a checkpoint: what was decided, found and left to do. The branch, HEAD and uncommitted files are recorded for you, and no source file, index or branch changes. Record only what git cannot show. Set private when nobody asked you to save.",
  readOnly: false,
  schema: v.object({
    ...content.entries,
    conversations: field(v.array(update), conversations.description),
    response: inputSchema.entries.response,
    resolve: field(texts, "Earlier questions now closed, each by its handle or unique words"),
    supersede: field(texts, "Earlier decisions that no longer hold, named in the same way"),
    retire: field(texts, "Earlier items of any kind that no longer hold, named in the same way"),
    done: field(texts, "Next steps now finished, each by unique words; the others stay open"),
    compare: field(texts, "Refs to count commits ahead of and behind"),
    fresh: field(flag, "True starts a new session, with no label carried over"),
    transcript: field(text, "auto, or a transcript's path, to take the response and to-dos from"),
  }),
  async run(
    { repo, agent },
    { resolve, supersede, retire, done, compare, fresh, transcript, ...input },
  ) {
    // A named transcript says whose work it is.
    const caller = transcript === undefined || transcript === "auto" ? agent : undefined;
    const author = (caller ?? input.agent) && { ...caller, ...input.agent };
    const options = { resolve, supersede, retire, done, compare, fresh, transcript };
    const entry = await save(repo, { ...input, agent: author }, options);
    await renderAfterSave(repo);
    const { id, createdAt, title, session, git } = entry;
    const closed = (await withClosed(repo, entry)).closed?.map(
      ({ handle, text }) => `[${handle}] ${text}`,
    );
    const steps = entry.finished && { finished: entry.finished, next: entry.next };
    const place = { folder: repo.root, git: git && describeGit(git) };
    return { id, createdAt, title, session, private: entry.private, closed, ...steps, ...place };
  },
});
