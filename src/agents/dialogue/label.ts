import { stripVTControlCharacters } from "node:util";

const MAX_LENGTH = 72;
const MIN_SENTENCE_LENGTH = 24;

/** A searchable line from a request: its opening words, without markup or pasted code. */
export function labelFrom(request: string): string | undefined {
  const words = stripVTControlCharacters(request.slice(0, 4000))
    .replace(/```[^]*?(?:```|$)/g, " ")
    .replace(/\[(?:Image|Pasted text) #\d[^\]\n]{0,40}\]/g, " ")
    .replace(/^[ \t]*(?:#{1,6}|>|[-*•]) /gm, "")
    .replace(/\*\*|`/g, "")
    .replace(/[\s\u0000-\u001f]+/g, " ")
    .trim()
    .replace(/^(?:(?:hi|hello|hey|ok|okay)[,.!] )?(?:(?:can|could|would) you )?(?:please )?/i, "");
  const sentenceEnd = words.slice(MIN_SENTENCE_LENGTH, MAX_LENGTH + 2).search(/[.!?] |[。！？]/);
  const opening = sentenceEnd < 0 ? words : words.slice(0, MIN_SENTENCE_LENGTH + sentenceEnd);
  const label = opening.length > MAX_LENGTH ? cutBetweenWords(opening) : opening;
  return label.replace(/[.:,; ]+$/, "") || undefined;
}

/** Half of a secret would get past a pattern that is added later, so a run of ASCII is kept whole or not at all. */
function cutBetweenWords(text: string): string {
  const kept = text.slice(0, MAX_LENGTH).replace(/[!-~]+$|[^!-~]$/u, "");
  return kept.trim() && `${kept.replace(/[.:,; ]+$/, "")}…`;
}
