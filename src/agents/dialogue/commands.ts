// What a shell command is for, judged by its words. A wrong guess changes only how it is shown.

const MAX_JUDGED_LENGTH = 2000;

const READERS =
  /^(?:cat|nl|head|tail|sed -n|rg|grep|ls|find(?!.* -(?:delete|exec))|fd|tree|wc|pwd|cd|sort|uniq|cut|echo|git (?:grep|ls-files))(?: |$)/;

const RUNNERS =
  "npm|pnpm|yarn|bun|deno|mise|just|task|go|cargo|dotnet|swift|mix|rake|rails|bazel|zig|flutter|dart|composer|nx|turbo|sbt|cabal|stack";
const CHECKERS =
  "pytest|unittest|vitest|jest|mocha|playwright test|rspec|phpunit|tox|nox|ctest|tsc|eslint|ruff|mypy|pyright|golangci-lint|make|ninja|cmake --build|mvnw?|gradlew?|xcodebuild|gotestsum";
const WRAPPERS =
  /^(?:(?:\w+=\S*|timeout \S+|time|env|npx|bunx|uv run|poetry run|bundle exec|python3? -m) )+/;
const CHECKS = new RegExp(
  [
    `(?:${RUNNERS})(?: (?:run|exec|-\\S+))* \\S*(?:test|build|lint|check|vet|clippy|compile|verify)`,
    `(?:\\S*/)?(?:${CHECKERS})(?: |$)`,
    "(?:node|python3?|ruby|bash|sh) \\S*(?:test|build|check)",
    "\\./\\S*(?:test|build|check)[\\w.-]*(?: |$)",
  ]
    .map((pattern) => `^${pattern}`)
    .join("|"),
);

/** The command without what is in quotes or in a here-document, where no operator counts. */
function unquoted(command: string): string {
  const [opening = ""] = command.slice(0, MAX_JUDGED_LENGTH).split(/(?<=<<)/, 1);
  return opening.replace(/"[^"]*"|'[^']*'/g, "''").replace(/\d?>(?:&\d| ?\/dev\/null)/g, "");
}

const simpleCommands = (command: string): string[] =>
  unquoted(command)
    .split(/&&|[|;\n()]/)
    .map((part) => part.trim().replace(WRAPPERS, ""))
    .filter(Boolean);

/** Whether it only reads or searches files. */
export function onlyReads(command: string): boolean {
  return (
    !/[<>]/.test(unquoted(command)) && simpleCommands(command).every((part) => READERS.test(part))
  );
}

/** The file that a command such as `sed -n 1,80p a.ts` prints, else the command. */
export function fileReadBy(command: string): string {
  return (
    /^(?:cat|nl -ba|sed -n \S+|(?:head|tail) -n ?\d+) ([\w./~-]+)(?: \| sed -n \S+)?$/.exec(
      command,
    )?.[1] ?? command
  );
}

/** Whether it tests, builds or lints. */
export function isCheck(command: string): boolean {
  return simpleCommands(command).some((part) => CHECKS.test(part));
}

/** Whether its exit status may be that of a later part, as in `npm test | tail`. */
export function hidesFailure(command: string): boolean {
  return /[|;\n]/.test(unquoted(command).trim());
}
