import { COMMON_FLAGS, type Commands, type Described, type Flags } from "../../src/cli/command.js";
import { exampleLines, FIRST_STEPS, meaningOf, paragraphs } from "../../src/cli/help.js";
import { placeholderOf, SYNOPSIS, TAGLINE, usageLines } from "../../src/cli/help.js";

// The man page and docs/commands.md are made from the commands, so neither can drift from -h.

const DESCRIPTION = `A checkpoint records what was said, decided and left to do, and what was on disk.
  Checkpoints go in an append-only git ref, \`refs/checkpoints/log\`, which stays private until you
  push it. Saving changes nothing in the working tree, the index, HEAD or the stash.

  With no command, \`git checkpoint\` saves. Diagnostics go to standard error, and nothing prompts
  unless standard input is a terminal.`;

const EXIT_STATUS: Described[] = [
  ["0", "success"],
  ["1", "a negative answer: no match, a conflict, a stale file"],
  ["128", "a fatal error"],
  ["129", "a mistake in the command line"],
  ["141", "the reader closed the pipe"],
];

const SETTINGS: Described[] = [
  ["color.checkpoint", "`always`, `never` or `auto`; `color.ui` by default"],
  ["pager.checkpoint", "false turns the pager off; otherwise git's own pager is used"],
];

const ENVIRONMENT: Described[] = [
  ["NO_COLOR", "turns colour off, unless a flag or a setting turns it on"],
  [
    "XDG_STATE_HOME",
    "where logs for folders outside any repository go; `~/.local/state` by default",
  ],
  ["GIT_CHECKPOINT_TRACE", "prints a stack trace with each error"],
];

function gather(commands: Commands, part: "settings" | "environment", general: Described[]) {
  const rows = [...commands.flatMap(([, command]) => command[part] ?? []), ...general];
  return [...new Map(rows.reverse())].sort(([a], [b]) => (a < b ? -1 : 1));
}

const describeFlags = (flags: Flags): Described[] =>
  Object.entries(flags)
    .filter(([, { hidden }]) => !hidden)
    .map(([name, flag]) => [
      `${flag.short ? `-${flag.short}, ` : ""}--${name} ${placeholderOf(flag)}`.trim(),
      meaningOf(flag),
    ]);

/** `amend` takes the flags of `save`, which are listed once. */
const ownFlags = ([name, { flags }]: Commands[number]) =>
  name === "amend" ? [] : describeFlags(flags);

function manual(commands: Commands, style) {
  const { heading, subheading, paragraph, block, list } = style;
  const sections = commands.flatMap(([name, command]) => [
    subheading(name),
    block(usageLines(name, command)),
    ...paragraphs(command.description).map(paragraph),
    ...(ownFlags([name, command]).length > 0 ? [list("Option", ownFlags([name, command]))] : []),
    block(exampleLines(command.examples)),
  ]);
  return [
    heading("Synopsis"),
    block(SYNOPSIS),
    heading("Description"),
    ...paragraphs(DESCRIPTION).map(paragraph),
    list(
      "Command",
      commands.map(([name, { summary }]) => [name, summary]),
    ),
    heading("Subcommands"),
    ...sections,
    heading("Options"),
    paragraph("Every command takes these."),
    list("Option", describeFlags(COMMON_FLAGS)),
    heading("Examples"),
    block(exampleLines(FIRST_STEPS)),
    heading("Configuration"),
    list("Setting", gather(commands, "settings", SETTINGS)),
    heading("Environment"),
    list("Variable", gather(commands, "environment", ENVIRONMENT)),
    heading("Exit status"),
    list("Status", EXIT_STATUS),
  ];
}

export function markdownManual(commands: Commands) {
  const prose = (text) => text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
  const cell = (text) => text.replace(/\s+/g, " ").replaceAll("|", "\\|");
  const parts = manual(commands, {
    heading: (text) => `## ${text}`,
    subheading: (text) => `### ${text}`,
    paragraph: prose,
    block: (lines) => ["```sh", ...lines, "```"].join("\n"),
    list: (title, rows) =>
      [
        `| ${title} | Meaning |`,
        "| --- | --- |",
        ...rows.map(([name, meaning]) => `| \`${cell(name)}\` | ${cell(prose(meaning))} |`),
      ].join("\n"),
  });
  const notice =
    "<!-- Generated from src/cli/commands. Update it with `npm test -- manual -u`. -->";
  return `${["# Commands", notice, ...parts].join("\n\n")}\n`;
}

export function manPage(commands: Commands) {
  const escape = (text) =>
    text
      .replaceAll("\\", "\\e")
      .replaceAll("-", "\\-")
      .replaceAll("'", "\\(aq")
      .replace(/^\./, "\\&.")
      .replace(
        /[^\0-\x7f]/gu,
        (letter) => `\\[u${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`,
      );
  const prose = (text) => escape(text.replace(/\s+/g, " ")).replace(/`([^`]*)`/g, "\\fB$1\\fR");
  const parts = manual(commands, {
    heading: (text) => `.SH ${text.toUpperCase()}`,
    subheading: (text) => `.SS ${text}`,
    paragraph: (text) => `.PP\n${prose(text)}`,
    block: (lines) => [".PP", ".RS 4", ".nf", ...lines.map(escape), ".fi", ".RE"].join("\n"),
    list: (_, rows) =>
      rows.map(([name, meaning]) => `.TP\n\\fB${escape(name)}\\fR\n${prose(meaning)}`).join("\n"),
  });
  const top = [
    '.TH GIT\\-CHECKPOINT 1 "" "git\\-checkpoint" "Git Manual"',
    ".nh",
    ".ad l",
    ".SH NAME",
  ];
  return `${[...top, `git\\-checkpoint \\- ${TAGLINE}`, ...parts].join("\n")}\n`;
}
