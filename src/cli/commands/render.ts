import { isPrinted, render } from "../../actions/render/render.js";
import { PROJECT_VARIABLES } from "../../agents/list.js";
import { Refusal } from "../../formats/conversations/refusal.js";
import { formatFlags, formatNamed, formatSettings, isProjectionName } from "../../formats/list.js";
import { PROJECTIONS, type ProjectionName, type RenderOptions } from "../../formats/list.js";
import { EXIT, UsageError } from "../../support/errors.js";
import { closestWord } from "../../support/suggest.js";
import { decodeText } from "../../support/text.js";
import { defineCommand, type Flags, type FlagValues } from "../command.js";
import { wholeNumber } from "../counts.js";
import { describeRender, printHints, shownPath } from "../render-report.js";

const FORMAT_FLAGS = formatFlags();

const FLAGS = {
  output: {
    type: "text",
    short: "o",
    value: "<file>",
    help: "write here instead of the usual place",
  },
  stdout: { type: "switch", help: "print the whole file as it would be, and write nothing" },
  check: { type: "switch", help: "write nothing, and exit 1 if the file is stale" },
  ...FORMAT_FLAGS,
} as const satisfies Flags;

const CLASHES = [
  ["check", "stdout"],
  ["archive", "check"],
  ["archive", "stdout"],
] as const;

function toOptions(name: ProjectionName, flags: FlagValues<typeof FLAGS>): RenderOptions {
  const own = formatNamed(name).flags;
  const [misplaced] =
    Object.entries(flags).find(
      ([flag, value]) => value && flag in FORMAT_FLAGS && !(flag in own),
    ) ?? [];
  if (misplaced)
    throw new UsageError(`'render ${name}' takes no --${misplaced}`, { hint: "leave it out" });
  const output = flags.output === "-" || flags.output === "/dev/stdout" ? undefined : flags.output;
  const stdout = output !== flags.output || isPrinted(name, { output, stdout: flags.stdout });
  const given = { ...flags, output, stdout };
  if (given.check && formatNamed(name).printsByDefault && output === undefined)
    throw new UsageError(`'render ${name}' has no file to check`, {
      hint: "name one with --output",
    });
  const clash = CLASHES.find((pair) => pair.every((flag) => given[flag]));
  if (clash)
    throw new UsageError(`--${clash.join(" and --")} cannot be used together`, {
      hint: "choose one",
    });
  if (given.keep && !given.archive)
    throw new UsageError("--keep needs --archive", { hint: "add it" });
  if (given.output === "") throw new UsageError("--output is empty", { hint: "name a file" });
  const options = Object.entries(given).map(([flag, value]) => {
    const isCount = own[flag]?.value === "<count>" && typeof value === "string";
    return [flag, isCount ? wholeNumber(flag, value) : value];
  });
  return Object.fromEntries(options) as RenderOptions;
}

export default defineCommand({
  summary: "write the log out as Markdown, or as a page for the browser",
  usage: [`${PROJECTIONS.join("|")} [--output <file>] [--stdout] [--check]`],
  description: `\`snapshot\` adds to snapshot.md the checkpoints that it lacks, newest first and
    verbatim. \`memory\` adds one State Snapshot to MEMORY.md for your new saves that reach this
    branch. Both only insert, and what you trim from the file does not come back. After a merge
    conflict in MEMORY.md, \`memory\` keeps both sides' blocks, or exits 1 if other text differs too.

    \`session\` and \`quick-start\` rewrite their own block in docs/SESSION_MEMORY.md and
    docs/QUICK_START_NEXT_SESSION.md, and exit 1 rather than overwrite an edit inside it.
    \`conversations\` writes the files under .scratch, and takes a folder for \`--output\`.

    \`pr\` prints a description of this branch against its base, for \`gh pr create --body-file -\`.
    It exits 1 when there is nothing to describe.

    \`timeline\` writes checkpoint-timeline.html: one page, which needs no network, with a lane for
    each branch, its checkpoints and merges, and the decisions in force.

    All but snapshot.md are meant to be shared: they are redacted and hold no private entry.`,
  flags: FLAGS,
  words: [1, 1],
  subcommands: PROJECTIONS,
  examples: [
    ["render snapshot", "Bring snapshot.md up to date"],
    ['render memory --headline "Phase 1 closed"', "Add a State Snapshot to MEMORY.md"],
    ["render session --check", "Exit 1 if SESSION_MEMORY.md is stale"],
    ['render pr | gh pr create --title "Fix the race" --body-file -', "Open a pull request"],
    ["render timeline", "Write the team's checkpoints as a page to open in a browser"],
  ],
  settings: formatSettings(),
  environment: [
    [PROJECT_VARIABLES.join(", "), "the workspace that snapshot.md goes in, outside a repository"],
  ],
  // A format's name alone is the usual line, and needs no yargs.
  quickParse: (argv) =>
    argv.length === 1 && isProjectionName(argv[0] ?? "")
      ? { flags: {}, words: [...argv], paths: [] }
      : undefined,
  onError({ out }, error, argv) {
    if (!(error instanceof Refusal) || !argv.includes("--json")) return;
    out.json({ status: error.status, error: error.reason, details: error.details });
  },
  async run(context, { flags, words: [name = ""] }) {
    if (!isProjectionName(name)) {
      const guess = closestWord(name, PROJECTIONS);
      throw new UsageError(`'${name}' is not a projection`, {
        hint: guess ? `did you mean '${guess}'?` : `use one of: ${PROJECTIONS.join(", ")}`,
      });
    }
    const options = toOptions(name, flags);
    const repo = await context.repo();
    const result = await render(repo, name, options);
    const { content = Buffer.alloc(0), ...facts } = result;
    const { out } = context;
    if (flags.json) out.json(options.stdout ? { ...facts, content: decodeText(content) } : facts);
    else if (options.stdout) out.bytes(content);
    else if (options.check) {
      const verdict = result.changed
        ? `is stale; run 'git checkpoint render ${name}'`
        : "is up to date";
      out.line(`${shownPath(repo, result.path)} ${verdict}`);
    } else for (const line of describeRender(repo, result)) out.line(line);
    out.flush();
    printHints(context, result);
    return options.check && result.changed ? EXIT.negative : EXIT.ok;
  },
});
