import { pullCheckpoints, type Arrival } from "../../actions/share/pull.js";
import { oneLine, plural, truncate } from "../../support/text.js";
import { defineCommand } from "../command.js";
import { describeClosed } from "../entry-line.js";
import { printArrivedFiles } from "../files-report.js";
import { styled, type Output } from "../output.js";

export default defineCommand({
  summary: "fetch your teammates' checkpoints",
  usage: ["[<remote>]"],
  description: `Fetches every author's shared ref and says what is new. Their checkpoints then show,
    with their names, wherever yours do. No branch, tag or file changes.

    Files sent with \`push --with-files\` are checked and kept in the rescue store. \`diff\` shows
    them, and only \`restore\` writes them.

    A record that cannot be read is skipped with a warning. If the remote lost checkpoints that
    nobody forgot, this clone keeps its copies and warns.

    With \`checkpoint.verify\`, it takes only commits with a signature that git trusts for their
    author, and names the rest.`,
  flags: {},
  words: [0, 1],
  examples: [["pull", "Get what the team has shared"]],
  settings: [
    ["checkpoint.verify", "true takes only commits that their author signed with a trusted key"],
    ["checkpoint.signsFor", "a signer's address, then another address of theirs; repeatable"],
  ],
  async run(context, { flags, words: [remote] }) {
    const result = await pullCheckpoints(await context.repo(), { remote });
    if (flags.json) return context.out.json(result);
    const news = result.authors.filter((arrival) => describe(arrival) !== "");
    for (const arrival of news) printArrival(context.out, arrival);
    printArrivedFiles(context.out, result.files);
    if (news.length === 0 && !result.files && !result.refused?.length)
      context.out.line(`Nothing new on ${result.remote}`);
  },
});

function describe({ added, amended, forgotten, purged, links, skipped }: Arrival): string {
  const parts = [
    added && plural(added, "new checkpoint"),
    amended && plural(amended, "correction"),
    forgotten && `${forgotten} forgotten`,
    purged && `${purged} purged`,
    links && plural(links, "link"),
    skipped && `${skipped} skipped`,
  ];
  return parts.filter(Boolean).join(", ");
}

function printArrival(out: Output, arrival: Arrival): void {
  const { author, authorKey, own, added, latest, purged } = arrival;
  const name = author.name
    ? truncate(oneLine(`${author.name} <${author.email}>`), 100)
    : "an unknown author";
  out.line(
    "From ",
    styled("bold", name),
    ` (${own ? "you, elsewhere" : authorKey}): ${describe(arrival)}`,
  );
  for (const { id, title } of latest)
    out.line("  ", styled("yellow", id), ` ${truncate(oneLine(title), 100)}`);
  if (added > latest.length) out.line(`  and ${added - latest.length} more`);
  for (const item of arrival.retired) {
    const { author: by, branch, elsewhere } = item.retired ?? {};
    const where = elsewhere
      ? ` on ${truncate(oneLine(branch ?? "another branch"), 60)}, not here`
      : "";
    out.line(`  ${describeClosed(item)} (by ${truncate(oneLine(by?.name ?? ""), 40)}${where})`);
  }
  if (purged)
    out.line(
      "  Purged text may remain in files that you rendered, and in unreachable objects until git prunes them",
    );
}
