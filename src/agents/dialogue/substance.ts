/** `narration` only announces work: "Let me run the tests." */
export type Substance = "none" | "narration" | "content";

/** What an agent says after our hook sent it back is, up to this length, only a word about that. */
export const MAX_SAVE_CHECK_REPLY = 300;

// Anything longer has content, so no pattern below ever runs on a long text.
const MAX_TRIVIAL_LENGTH = 1200;
const MAX_NARRATION_LENGTH = 240;

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join("|")})$`);

const PLEASANTRY = anyOf(
  "ok(ay)?|k|yes|yeah|yep|no|nope|sure( thing)?|right|all ?right|alright|agreed|exactly|indeed",
  "(all )?(done|set|good)|(you're|we're) all set|got it|gotcha|understood|noted|acknowledged|saved",
  "great|perfect|excellent|awesome|nice|cool|good|wonderful|absolutely|certainly|of course|lgtm",
  "(that |this |it )?(sounds?|looks?) (good|great|fine|right|like a plan)( to me)?",
  "(that )?makes sense|good (point|idea|catch|question|call)|you're (absolutely )?right",
  "will do|on it|can do|roger( that)?|no (problem|worries)|np|any ?time|my pleasure|sorry",
  "(thanks|thank you)( (so|very) much| again| a lot)?( for (the|your|that)( \\w+){0,3})?",
  "you're (very |most )?welcome|(i'm )?(glad|happy) (to (help|hear)|it|that|i could|you)( \\w+){0,4}",
  "(hi|hello|hey)( there| again)?|(good ?)?bye|good (morning|night|luck)|see you( \\w+){0,3}|cheers",
  "sleep well|talk (soon|later)|have a (good|great|nice)( \\w+){1,2}|take care|enjoy|happy coding",
  "(just |please )?let me know( (if|when|how|what) [\\w' ]{0,70})?|feel free to ask[\\w' ]{0,50}",
  "(is there )?anything else[\\w' ]{0,40}|(how|what) (else )?can i (help|do)[\\w' ]{0,30}",
  "what('s| is) next|what would you like[\\w' ]{0,30}|(i'm |i'll be )?(ready|here) (when|if) [\\w' ]{0,30}",
  "no response (requested|needed)|no content|continue|go (on|ahead)|do it|proceed|please",
  "nothing (new |else |more )?to (save|record|add|checkpoint)|no (new )?checkpoint (is )?needed",
);

const SAVED_THINGS = ["checkpoint", "snapshot", "savepoint", "session memory"];
const SAVED_THING = `(${SAVED_THINGS.join("|")})`;
const SAVING = "(saved|created|recorded|dropped|logged|updated|taken|written)";
const REPORT_OF_SAVING = anyOf(
  `(the |a |your )?${SAVED_THING}( [k-z]{6,16})? (is |was |has been )?${SAVING}( successfully)?( (to|as|in|at|with) .{0,80})?`,
  `(i |i've |i have )?${SAVING} (a|the|your|that as a) (new )?${SAVED_THING}( [k-z]{6,16})?( (to|as|in|at|with|of|for) .{0,80})?`,
  `here('s| is) (the|your) ${SAVED_THING}`,
);

/** Looking for the words first spares most turns the compiling of a long pattern. */
const reportsSaving = (text: string): boolean =>
  SAVED_THINGS.some((thing) => text.includes(thing)) && REPORT_OF_SAVING.test(text);

const ANNOUNCEMENT =
  /^(?:(?:now|next|first|then|also|so|and) )*(?:let me|let's|i'll|i will|i'm going to|i am going to|i need to|one moment)\b/;

// What `save` prints, and what the formats tell an agent to print.
const CONFIRMATIONS = [
  /^(?:📸 ?)?(?:Checkpoint [k-z]{16}|Snapshot) saved to .*/u,
  /^(?:✅\ufe0f? ?)?Context saved to .*/u,
  /^\S*MEMORY\.md updated\. \d.*/,
  /^Git: .{1,200} @ .*/,
];
const SAVEPOINT_TAG = /<savepoint\s+protocol_version:[^]*?\n\s*\/>/gi;

/** Whether a reply is worth keeping: not a pleasantry, an announcement or our own confirmation. */
export function isSubstantive(text: string): boolean {
  return substanceOf(text) === "content";
}

export function substanceOf(text: string): Substance {
  if (text.length > MAX_TRIVIAL_LENGTH) return /\S/.test(text) ? "content" : "none";
  let narrates = false;
  for (const sentence of sentencesOf(text)) {
    if (reportsSaving(sentence)) continue;
    const clauses = sentence.split(/[,;—–]| - /).map((clause) => clause.trim());
    const start = clauses.findIndex((clause) => clause !== "" && !PLEASANTRY.test(clause));
    if (start < 0) continue;
    const rest = clauses.slice(start).join(" ");
    if (reportsSaving(rest)) continue;
    if (text.length > MAX_NARRATION_LENGTH || !ANNOUNCEMENT.test(rest)) return "content";
    narrates = true;
  }
  return narrates ? "narration" : "none";
}

/** Lower case, without markup, emoji or confirmations. */
function* sentencesOf(text: string): Generator<string> {
  for (const marked of text.replace(SAVEPOINT_TAG, "").split("\n")) {
    const line = marked.replace(/^[\s>-]+|```\w*|[*`]/g, "").trim();
    if (CONFIRMATIONS.some((pattern) => pattern.test(line))) continue;
    for (const sentence of line.split(/[.!?:…](?:\s|$)/)) {
      const words = sentence
        .toLowerCase()
        .replaceAll("’", "'")
        .replace(/[!?.()"\u2600-\u27bf\u{1f000}-\u{1faff}]|\ufe0f|\u200d/gu, "");
      yield words.trim();
    }
  }
}
