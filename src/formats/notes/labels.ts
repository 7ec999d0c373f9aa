export interface Labelled {
  value: string;
  /** The offset of its line. */
  start: number;
}

/** The first `**Label:** value`, `label: value` or `| Label | value |` line for each label. */
export function labelsIn(text: string): Map<string, Labelled> {
  const labels = new Map<string, Labelled>();
  for (const { 0: line, index: start } of text.matchAll(/^.+/gm)) {
    const [head, label = ""] =
      /^[-*+_>| \t]{0,12}(\p{L}[^:：|*]{0,40})\*{0,2}[ \t]?[:：|]/u.exec(line) ?? [];
    if (head === undefined) continue;
    const name = label
      .toLowerCase()
      .replace(/[^\p{L}]+/gu, " ")
      .trim();
    const rest = line.slice(head.length).replace(/^(?:\*{1,2}|_{1,2})(?=\s|$)|\|$/g, "");
    if (!labels.has(name) && rest.trim()) labels.set(name, { value: rest.trim(), start });
  }
  return labels;
}

/** The value of the first of some labels that is there. */
export function labelled(labels: Map<string, Labelled>, ...names: string[]): string | undefined {
  return names.map((name) => labels.get(name)).find(Boolean)?.value;
}

/** The label and the value of an item such as `**Next:** ship it`. */
export function splitLabel(text: string): [label: string, value: string] | undefined {
  const [head, label] =
    /^(?:\[[\d :-]{10,20}\][ -]*)?[*_]{0,2}([^:：*`\n]{1,50})[*_]{0,2}[:：][*_]{0,2}(?=\s|$)/.exec(
      text,
    ) ?? [];
  return head && label ? [label, text.slice(head.length).replace(/^ +/, "")] : undefined;
}
