/** One of an entry's lists of short texts. */
interface ListDeclaration {
  /** The stored field. */
  name: string;
  /** One item's kind. The flag that adds an item has this name too. */
  singular: string;
  /** Goes above the list. */
  heading: string;
  /** Goes before one item where lists are mixed, as in "Lesson: …". */
  label: string;
  /** Describes the flag. */
  help: string;
  /** Describes the field in the JSON Schema. */
  description: string;
  /** True when an item holds until it is retired. Only such lists have the fields below. */
  staysInForce: boolean;
  /** Starts an item's handle, as in `q-3fa9c`. */
  letter?: string;
  retiredAs?: string;
  /** The field that stores its retirements. The first release accepts no new kind in `retires`. */
  retiredIn?: "retires" | "retiresNotes";
  /** True when an update to a conversation has this list too. */
  inConversations?: boolean;
}

/** Every list of an entry, in the order in which they are stored. */
export const ENTRY_LISTS = [
  {
    name: "findings",
    singular: "finding",
    heading: "Findings",
    label: "Finding",
    help: "a result or discovery",
    description: "Results and discoveries since the last checkpoint",
    staysInForce: false,
  },
  {
    name: "decisions",
    singular: "decision",
    heading: "Decisions",
    label: "Decision",
    help: "a decision, with its reason",
    description: "Decisions, each with its reason",
    staysInForce: true,
    letter: "d",
    retiredAs: "superseded",
    retiredIn: "retires",
    inConversations: true,
  },
  {
    name: "next",
    singular: "next",
    heading: "Next",
    label: "Next",
    help: "what to do next",
    description: "What to do next, most urgent first",
    staysInForce: false,
  },
  {
    name: "questions",
    singular: "question",
    heading: "Open questions",
    label: "Question",
    help: "an open question",
    description: "Open questions",
    staysInForce: true,
    letter: "q",
    retiredAs: "resolved",
    retiredIn: "retires",
    inConversations: true,
  },
  {
    name: "lessons",
    singular: "lesson",
    heading: "Lessons",
    label: "Lesson",
    help: "a hazard or failed attempt worth remembering",
    description: "Hazards and failed attempts worth remembering",
    staysInForce: true,
    letter: "l",
    retiredAs: "retired",
    retiredIn: "retiresNotes",
    inConversations: false,
  },
  {
    name: "context",
    singular: "context",
    heading: "Context",
    label: "Context",
    help: "a constraint or fact that must not be forgotten",
    description: "Constraints and facts that must not be forgotten",
    staysInForce: true,
    letter: "c",
    retiredAs: "retired",
    retiredIn: "retiresNotes",
    inConversations: false,
  },
] as const satisfies readonly ListDeclaration[];

export type EntryList = (typeof ENTRY_LISTS)[number];
export type ListName = EntryList["name"];

type InForceList = Extract<EntryList, { staysInForce: true }>;
/** The kinds of item that stay in force until they are retired. */
export type ItemKind = InForceList["singular"];
/** The fields that hold them. */
export type ItemList = InForceList["name"];

export const LISTS: readonly ListName[] = ENTRY_LISTS.map(({ name }) => name);

/** The lists that stay in force, in the order in which they are shown: open questions first. */
export const IN_FORCE_LISTS: readonly InForceList[] = ENTRY_LISTS.filter(
  (list) => list.staysInForce,
).sort((a, b) => Number(b.name === "questions") - Number(a.name === "questions"));

export const ITEM_KINDS: readonly ItemKind[] = IN_FORCE_LISTS.map(({ singular }) => singular);

/** Builds an object with a value for each list, such as `byList(() => [])`. */
export function byList<T>(valueOf: (list: EntryList) => T): Record<ListName, T> {
  const pairs = ENTRY_LISTS.map((list) => [list.name, valueOf(list)]);
  return Object.fromEntries(pairs) as Record<ListName, T>;
}

/** Builds an object with a value for each kind of item that stays in force. */
function byKind<T>(valueOf: (list: InForceList) => T): Record<ItemKind, T> {
  const pairs = IN_FORCE_LISTS.map((list) => [list.singular, valueOf(list)]);
  return Object.fromEntries(pairs) as Record<ItemKind, T>;
}

type RetirementField = InForceList["retiredIn"];
type KindIn<Field> = Extract<InForceList, { retiredIn: Field }>["singular"];

/** The kinds whose retirements a field stores. */
export function kindsRetiredIn<Field extends RetirementField>(field: Field): KindIn<Field>[] {
  return ITEM_KINDS.filter((kind): kind is KindIn<Field> => ITEMS[kind].retiredIn === field);
}

export const ITEMS = byKind((list) => list);
export const LIST_OF = byKind(({ name }) => name);
export const RETIRED_AS = byKind<string>(({ retiredAs }) => retiredAs);
