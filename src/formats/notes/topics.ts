/** What a heading or a label says that its text is about. */
export type Topic =
  | ("next" | "decisions" | "questions" | "lessons" | "context" | "findings" | "status")
  | ("changed" | "issues" | "routing" | "cost" | "patterns")
  /** What is left, which comes after the steps that are called the next. */
  | "remaining"
  /** Work that is only listed, and may be finished if its surroundings say so. */
  | "later"
  /** Finished work. */
  | "done"
  /** Faults, which matter until they are mended. */
  | "faults"
  /** Why the decision before it was taken. */
  | "reason"
  /** How things stood once. */
  | "past"
  /** Neither it nor anything under it holds: a template, or what was turned down. */
  | "void"
  /** It fills no field. */
  | "text";

export const isWork = (topic: Topic | undefined): boolean =>
  topic === "next" || topic === "remaining" || topic === "later";

interface Words {
  /** These count only with nothing but qualifiers before them. */
  alone: string;
  /** These count at the end of any phrase, as in "Deployment gotchas". */
  last?: string;
}

const DONE =
  "done|completed?|finished|implemented|shipped|released|resolved|fixed|closed|answered|built";
const WORK = "work|tasks?|items?|steps?|features?|phases?|milestones?|things|actions?|goals?";
const WHAT = "what(?:'s| is| was| has been| i| we|'ve| i've| we've| we have)?";

// The phrase that starts earliest wins, and then the first of this table.
const VOCABULARY: [Topic, Words][] = [
  [
    "void",
    {
      alone: `(?:superseded|deprecated|rejected|obsolete|abandoned|cancell?ed|dropped|reversed|reverted|retired|outdated)(?: (?:${WORK}|decisions?|ideas|options|approaches|alternatives|plans?))?|won'?t (?:do|fix)|not (?:doing|planned|needed)|out of scope|non goals?|examples?|(?:\\S+ )?(?:task|adr|entry|session|decision|record) (?:templates?|format)|templates?|format|how to use.*|definition of done`,
      last: "legend",
    },
  ],
  [
    "past",
    {
      alone:
        "(?:previous|earlier|older|old|past|prior) (?:sessions?|status|state|handoffs?|plans?|next steps|focus|context|work)|archived?(?: \\S+)?",
    },
  ],
  [
    "questions",
    {
      alone: `(?:open|pending|outstanding|unresolved|proposed) decisions?|decisions? (?:needed|pending|required|to (?:be )?ma[dk]e)|to (?:be )?decided?|undecided|blocked(?: \\S+)?|blocking(?: issues)?|waiting|unknowns|unresolved(?: \\S+)?|open (?:issues|points)|미결 사항`,
      last: "questions?|blockers?",
    },
  ],
  [
    "lessons",
    {
      alone: `${WHAT} (?:did(?: not|n't) work|failed|learn(?:ed|t)|(?:not )?to avoid|not to do)|(?:things|what) .*(?:did(?: not|n't) work|failed)|did(?: not|n't) work|failed(?: attempts?| approach(?:es)?| experiments?)?|tried|watch (?:out|list)|warnings?|cautions?|don'?ts?|do not(?: \\S+)?|(?:things to )?avoid|risks?`,
      last: "lessons?|learnings?|learn(?:ed|t)|insights|hazards?|gotchas?|pitfalls?|traps?|dead ends?|caveats|footguns|landmines|quirks|mistakes",
    },
  ],
  [
    "next",
    {
      alone: `next(?: up| (?:session|agent|time|week|sprint))?(?: (?:${WORK}|priorit(?:y|ies)|target|plan|focus|should(?: .*)?|todos?|start here))?|up next|${WHAT} (?:next|to do.*|in progress)|to ?dos?(?: list)?|(?:work |tasks? )?in (?:progress|flight)(?: (?:${WORK}))?|wip|doing|now|(?:current|active|open|immediate) (?:tasks|items|priorities|actions)|action items?|(?:work|action) plan|follow ?ups?|(?:where|how) to (?:resume|continue|pick up|start)|(?:pick up|resume) here|下一步\\S*|待办\\S*|次のステップ|다음 (?:할 일|단계)|nächste schritte|pr[oó]ximos pas?sos|prochaines étapes|следующие шаги`,
      last: "next (?:steps?|actions?)|start here|to ?dos|todo",
    },
  ],
  [
    "remaining",
    {
      alone: `${WHAT} (?:left.*|remains?|remaining|missing|needs .*|not (?:yet )?(?:${DONE}))|remaining(?: \\S+){0,2}|(?:still|left|things|work|tasks) to (?:do|build|be done)|not (?:yet )?(?:${DONE}|started)|(?:incomplete|unfinished|outstanding|pending)(?: (?:${WORK}))?|open (?:threads|work)|loose ends`,
      last: "(?:work|tasks) remaining",
    },
  ],
  [
    "later",
    {
      alone: `(?:implementation )?plan|planned(?: \\S+)?|tasks|task list|backlog|roadmap|later|someday|ideas|nice to haves?|wish ?list|(?:future|upcoming)(?: \\S+){0,2}|(?:high|medium|low|top) priority(?: \\S+)?|priorities|(?:short|medium|long) term`,
    },
  ],
  [
    "done",
    {
      alone: `(?:${DONE})(?: (?:${WORK}|issues|bugs|questions|blockers|to ?dos|decisions|fixes))?|${WHAT} (?:currently |already )?(?:works|working|did|accomplished|${DONE})|accomplish(?:ed|ments)|achievements|(?:recent|latest) (?:work|updates|progress)|changes|change ?log|(?:bug )?fixes|verified|已?完成\\S*|完了\\S*|완료.*|erledigt|fertig|hecho|completad[oa]s?|conclu[ií]d[oa]s?|feito|terminée?s?|fait|сделано|выполнено|готово`,
      last: `(?:${WORK}|bugs|issues) (?:${DONE})`,
    },
  ],
  [
    "decisions",
    {
      alone: `decided|${WHAT} decided|adrs?|decisions? (?:log|records?|outcome)`,
      last: "decisions?|design choices",
    },
  ],
  ["reason", { alone: "rationale|reason(?:s|ing)?|why" }],
  [
    "findings",
    {
      alone: "tl ?dr|summary|session summary|evidence|results?|what worked|discoveries",
      last: "findings?",
    },
  ],
  ["changed", { alone: "what changed" }],
  [
    "faults",
    {
      alone: "known (?:issues?|bugs?|problems?|limitations?|gaps)|bugs|limitations|challenges",
      last: "(?:tech|technical|design) debt",
    },
  ],
  ["issues", { alone: "issues" }],
  ["routing", { alone: "routing", last: "routing" }],
  ["cost", { alone: "token (?:cost|spend)" }],
  ["patterns", { alone: "workflow patterns" }],
  [
    "status",
    {
      alone:
        "(?:progress |implementation |completion |work )?status(?: summary| overview)?|state|current (?:work|task|work focus|situation)|focus|where (?:we are|things stand|(?:we|i) left off)|working on",
    },
  ],
  [
    "context",
    {
      alone:
        "objectives?|goals?|background|pinned|facts|patterns|considerations|assumptions|(?:things to )?remember|read this first",
      last: "context|constraints?|requirements?|preferences?|rules|conventions|invariants|guardrails|principles|non negotiables",
    },
  ],
  [
    "text",
    {
      alone:
        "references?|links|resources|see also|(?:table of )?contents|index|glossary|notes?|overview|about|commands|(?:implementation |technical )?details|implementation|consequences|implications|impact|trade ?offs|files(?: \\S+)?|git (?:state|status)|acceptance(?: criteria)?|usage|license|options(?: considered)?",
      last: "alternatives(?: considered)?|considered options",
    },
  ],
];

const QUALIFIERS =
  /^(?:(?:the|my|our|all|key|main|major|important|critical|open|known|current|currently|active|recent|recently|latest|prior|already|previously|just|still|immediate|suggested|recommended|hard|hard won|ground|common|other|new|overall|technical|design|architecture|architectural|project|user|exact|concrete|possible|executive|final|locked) )*$/;
const TAIL =
  "(?: (?:for|from|since|as of|in|on|at|during|after|before|when|if|by|that|this|last|so far|today|tonight|tomorrow|yesterday|earlier|already|to|made|taken|learn(?:ed|t)|preserved|established|discovered|encountered|found|identified|needed)(?: .*)?)?$";

const PATTERNS = VOCABULARY.flatMap(([topic, { alone, last }]) =>
  [alone, last ?? []].flat().map((words, at) => ({
    topic,
    endsAnyPhrase: at === 1,
    pattern: new RegExp(`^(?:${words})${TAIL}`, "u"),
  })),
);

export interface NamedTopic {
  topic: Topic;
  /** True when the heading opens with the topic's name, and does not merely hold it. */
  isExact: boolean;
}

const MAX_WORDS = 12;

/** A heading's phrases, without numbers, emoji, emphasis or letter case. */
function phrasesOf(title: string): string[] {
  return title
    .slice(0, 200)
    .toLowerCase()
    .replaceAll("’", "'")
    .split(/[:：()[\],/&+|—–]| -+ | and /)
    .map((phrase) => phrase.replace(/[^\p{L}']+/gu, " ").trim())
    .filter(Boolean);
}

/** A phrase is about its last noun, so "Context menus" is no context and "Auth context" may be. */
export function topicOf(title: string): NamedTopic | undefined {
  for (const [at, phrase] of phrasesOf(title).slice(0, 4).entries()) {
    const words = phrase.split(" ").slice(0, MAX_WORDS);
    for (let start = 0; start < words.length; start++) {
      const before = words.slice(0, start).map((word) => `${word} `);
      const isAlone = QUALIFIERS.test(before.join(""));
      const rest = words.slice(start).join(" ");
      const found = PATTERNS.find(
        ({ pattern, endsAnyPhrase }) => (isAlone || endsAnyPhrase) && pattern.test(rest),
      );
      if (found) return { topic: found.topic, isExact: isAlone && at === 0 };
    }
  }
  return undefined;
}

/** True for "Session 3", "Day 2" and "Session: 2026-03-01". */
export const namesSession = (title: string): boolean =>
  /^[^\p{L}\p{N}]{0,8}(?:(?:coding |work |latest |current )?session|day|iteration)[\s:#(—–-]{0,4}\d/iu.test(
    title,
  );
