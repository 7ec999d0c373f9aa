// Transcripts hold their makers' system prompts and tool descriptions, which are not ours to ship.
// Every record stays, and so do the tags and opening words by which a reader tells such text.

const CUT = "[cut]";
/** Fields that hold nothing but prompts and the definitions of tools. */
const DEFINITIONS = new Set(["tools", "system", "systemPrompt", "cliPrefix"]);
/** The frame around a tool's result, such as its exit code, is shorter than this. */
const MAX_FRAME_WORDS = 16;
const OPENING_WORDS = 6;
const MIN_OWN_LENGTH = 10;

const wordsOf = (text: string) => text.split(/\s+|\\n/).filter((word) => /\w/.test(word));
const isTag = (line: string) => /^<\/?[\w -]+>$/.test(line.trim());

/** Makes a function that cuts, from a JSON value, all prose but the lines of `ownTexts`. */
export function cutter(ownTexts: string[]) {
  const lines = ownTexts.flatMap((text) => text.split("\n")).filter((line) => line.trim());
  const forms = lines.flatMap((line) => [
    line,
    JSON.stringify(line).slice(1, -1),
    line.replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
  ]);
  const own = [...new Set(forms)].sort((a, b) => b.length - a.length);
  const foreignWords = (text: string) =>
    wordsOf(own.reduce((rest, line) => rest.replaceAll(line, " "), text)).length;
  const isOwn = (line: string) =>
    own.includes(line) ||
    (own.some((part) => part.length >= MIN_OWN_LENGTH && line.includes(part)) &&
      foreignWords(line) <= MAX_FRAME_WORDS);

  function cutText(text: string) {
    if (foreignWords(text) <= MAX_FRAME_WORDS) return text;
    const all = text.trim().split("\n");
    const kept: string[] = [];
    all.forEach((line, index) => {
      const isLast = index === all.length - 1;
      if (isOwn(line) || (isTag(line) && (index === 0 || isLast))) kept.push(line);
      else if (index === 0) kept.push(opening(line) + (isLast ? closingTag(line) : ""));
      else if (line.trim() === "" && isOwn(all[index - 1])) kept.push(line);
      else if (isLast && closingTag(line)) kept.push(closingTag(line));
      else if (!kept.at(-1)?.endsWith(CUT)) kept.push(CUT);
    });
    return kept.join("\n");
  }

  return function cut(value: unknown, key = ""): unknown {
    if (typeof value === "string") return DEFINITIONS.has(key) ? CUT : cutText(value);
    if (Array.isArray(value)) return DEFINITIONS.has(key) ? [] : value.map((item) => cut(item));
    if (!value || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, cut(item, name)]));
  };
}

const opening = (line: string) => `${line.split(" ").slice(0, OPENING_WORDS).join(" ")} ${CUT}`;
const closingTag = (line: string) => /<\/[\w -]+>$/.exec(line)?.[0] ?? "";
