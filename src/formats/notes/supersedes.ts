const DECLARATION = /^[-*_> ]{0,6}(?:(?:status\W{1,6})?accepted\W{1,6})?super[sc]edes\b(.*)/gim;
const IN_PART = /\b(?:part|partly|partially|portions?|sections?|only)\b|§/i;

/** The number that a record's file name, or a mention of it, opens with. NaN when there is none. */
export const recordNumberOf = (name: string): number =>
  Number(/^\W*(?:adr\W{0,2})?(\d{1,6})(?!\d|-\d\d-\d\d|['’]s)/i.exec(name)?.[1]);

/** The numbers of the records that a record's head says it replaces whole. */
export function numbersSuperseded(text: string): number[] {
  return Array.from(text.slice(0, 3000).matchAll(DECLARATION)).flatMap(([, line = ""]) => {
    const mentions = line.replace(/\[([^\][]*)\]\([^()]*\)/g, (_, name: string) =>
      String(recordNumberOf(name)),
    );
    if (IN_PART.test(mentions)) return [];
    return mentions
      .split(/,| and /)
      .map(recordNumberOf)
      .filter((number) => !Number.isNaN(number));
  });
}
