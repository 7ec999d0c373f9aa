import { describeResponse, parseInput, responseIn } from "../../entry/input.js";
import { createdTime, listedTime } from "../../entry/record.js";
import { contentSchema, type Amendment, type Entry, type EntryInput } from "../../entry/schema.js";
import type { Repository } from "../../git/repository.js";
import { append, newHeader } from "../../log/append.js";
import { findById } from "../../log/find.js";
import { applyAmendments } from "../../log/replay.js";
import { UsageError, UserError } from "../../support/errors.js";
import { defined } from "../../support/json.js";
import { applyConversations } from "../../threads/conversations/apply.js";
import { applyRetirements } from "../../threads/retire.js";
import { withAgentContext } from "./agent-context.js";
import type { SaveOptions } from "./save.js";
import { finishing, ownSteps } from "./steps.js";
import { recordStranded } from "./stranded.js";

export type AmendOptions = Pick<
  SaveOptions,
  "response" | "transcript" | "resolve" | "supersede" | "retire" | "done"
>;

/** Appends a correction: each field given replaces the entry's own. Returns the corrected entry. */
export async function amend(
  repo: Repository,
  id: string,
  input: EntryInput,
  options: AmendOptions = {},
): Promise<Entry> {
  const given = parseInput(input, "the correction");
  const own = { input: given, response: options.response ?? responseIn(given), stranded: [] };
  const context =
    options.transcript === undefined
      ? own
      : await withAgentContext(repo, given, own.response, options.transcript);
  const { input: wanted, response, stranded } = context;
  await recordStranded(repo, stranded);
  let target: Entry | undefined;
  const amendments = await append<Amendment>(
    repo,
    async (log) => {
      target = await findById(log, id);
      if (!log.isOwn(target)) {
        throw new UserError(
          `checkpoint ${target.id} is ${target.author.name}'s, and only they can amend it`,
          { hint: "save your own checkpoint instead" },
        );
      }
      let corrected: Entry = { ...target, ...contentOf(wanted) };
      if (options.done?.length) {
        const { next, finished } = finishing(ownSteps(corrected), options.done, []);
        corrected = { ...corrected, next, finished: [...(corrected.finished ?? []), ...finished] };
      }
      corrected = await applyRetirements(log, corrected, options);
      if (wanted.conversations) corrected = await applyConversations(log, corrected);
      const changes = { ...contentOf(wanted), ...differences(target, corrected) };
      if (changes.title?.trim() === "")
        throw new UsageError("the title is empty", { hint: "give some text" });
      if (response) {
        Object.assign(changes, {
          responseInfo: describeResponse(response),
          bestAvailable: !!wanted.bestAvailable,
        });
      }
      if (Object.keys(changes).length === 0) {
        throw new UsageError("there is nothing to amend", {
          hint: "give a flag such as -m or --next",
        });
      }
      const header = newHeader(repo);
      // An imported entry may be dated in the future, and its correction must not list behind it.
      const ahead = listedTime(target) > createdTime(header);
      if (ahead) header.listedAt = new Date(listedTime(target)).toISOString();
      return [{ record: { ...header, kind: "amendment", target: target.id, changes }, response }];
    },
    { pulled: true },
  );
  return applyAmendments(target as Entry, amendments);
}

function contentOf(input: EntryInput): Amendment["changes"] {
  const fields = Object.entries(defined(input));
  return Object.fromEntries(fields.filter(([name]) => Object.hasOwn(contentSchema.entries, name)));
}

function differences(before: Entry, after: Entry): Amendment["changes"] {
  const changed = Object.entries(after).filter(
    ([name, value]) => value !== before[name as keyof Entry],
  );
  return contentOf(Object.fromEntries(changed));
}
