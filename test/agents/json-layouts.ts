import fc from "fast-check";

const gap = fc.constantFrom("", " ", "\n", "\n  ", "\r\n\t", " // note, }\n", "/* ], */", "\n\n");

/** Some members between two brackets, with any spacing, comments and trailing comma. */
export const jsonList = (open: string, items: fc.Arbitrary<string[]>, close: string) =>
  fc.tuple(items, gap, gap, gap, fc.boolean()).map(([members, lead, mid, tail, trailing]) => {
    const comma = trailing && members.length > 0 ? "," : "";
    return `${open}${lead}${members.join(`${mid},${lead}`)}${comma}${tail}${close}`;
  });

/** An object that has some of these members. */
export function jsonObject(...members: [string, fc.Arbitrary<string>][]) {
  const optional = members.map(([name, value]) =>
    fc.option(
      value.map((text) => `"${name}": ${text}`),
      { freq: 3 },
    ),
  );
  const present = fc.tuple(...optional).map((found) => found.filter((text) => text !== null));
  return jsonList("{", present, "}");
}
