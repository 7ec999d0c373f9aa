import { LOG_REF, NOTES_REF } from "../../log/refs.js";
import { OFF_SWITCH } from "./events.js";

// The shell runner applies the same rule, so that it holds without Node.

/** Git passes a source such as `checkpoints/log~2` to the hook as it was typed. */
export const PRIVATE_NAMES = [LOG_REF, NOTES_REF].flatMap((ref) => [
  ref,
  ref.slice("refs/".length),
]);

export const refusal = (ref: string): string[] => [
  `git-checkpoint: refusing to push ${ref}: it holds private, unredacted checkpoints`,
  "hint: push branches and tags with --all and --tags, and redacted checkpoints with 'git checkpoint push'",
  `hint: to publish it on purpose, run the same push with ${OFF_SWITCH}=0 set`,
];

/** The first private ref that a push would publish, from the lines that git gives pre-push. */
export function privateRefIn(input: string): string | undefined {
  for (const line of input.split("\n")) {
    const [source = "", , destination = ""] = line.split(" ");
    if (source === "(delete)") continue;
    const names = [source.split(/[~^@]/, 1)[0] ?? "", destination];
    const found = names.find((name) => PRIVATE_NAMES.includes(name));
    if (found) return found;
  }
  return undefined;
}
