import yargs, { type Argv } from "yargs";
import { flagsOf, type Command } from "./command.js";

// Text must arrive as it was typed: no numbers, no dotted paths, and a value may start with a dash.
const PARSER_CONFIGURATION = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "nargs-eats-options": true,
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "populate--": true,
  "strip-aliased": true,
};

const MESSAGES = {
  "Not enough arguments following: %s": "the option '--%s' needs a value",
  "Argument unexpected for: %s": "the option '--%s' takes no value",
};

/** A yargs that neither prints nor exits. */
export function createProgram(): Argv {
  return (
    yargs()
      .scriptName("")
      .parserConfiguration(PARSER_CONFIGURATION)
      .updateStrings(MESSAGES)
      .exitProcess(false)
      .version(false)
      // The built-in option would take the last word of `search help` for a request for help.
      .help(false)
  );
}

export function declareFlags(program: Argv, command: Command): Argv {
  for (const [name, { type, short, choices, hidden }] of Object.entries(flagsOf(command))) {
    // A list is a string that may repeat, because yargs's arrays refuse a value that starts with a
    // dash. With `nargs: 0`, a switch leaves a following `true` or `false` alone.
    program.option(
      name,
      type === "switch" ? { type: "boolean", nargs: 0 } : { type: "string", nargs: 1, choices },
    );
    if (hidden) program.hide(name);
    if (short) program.alias(name, short);
  }
  return program;
}
