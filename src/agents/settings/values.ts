import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../support/json.js";
import type { Values } from "../set-up.js";

/** Values that we added to a file, with what an exact removal needs. */
export type Addition = Values & {
  /** How many of the objects and lists that lead to them were added too. */
  made: number;
  /** In JSON, the white space of the empty container that was there. In TOML, what we put before. */
  blank?: string;
};

/** How one kind of settings file is read and spliced. Each throws `BadSettings` for a bad one. */
export interface Syntax {
  /** The text of a file that holds nothing. */
  empty: string;
  /** The plain value at a path. */
  read(text: string, at: readonly string[]): unknown;
  add(text: string, values: Values): [text: string, addition: Addition];
  remove(text: string, addition: Addition): string;
  /** The values as a person would type them inside their container. */
  spell(values: Values): string;
}

export const namesOf = (values: Values): readonly string[] =>
  "items" in values ? values.items : Object.keys(values.members);

/** Those of some values whose names pass a test. */
export function only<Given extends Values>(given: Given, test: (name: string) => boolean): Given {
  const values: Values = given;
  if ("items" in values) return { ...given, items: values.items.filter(test) };
  const members = Object.entries(values.members).filter(([name]) => test(name));
  return { ...given, members: Object.fromEntries(members) };
}

/** Whether a list has an item, or an object a member. */
export function holds(container: unknown, name: string): boolean {
  if (Array.isArray(container)) return container.includes(name);
  return isObject(container) && Object.hasOwn(container, name);
}

/** Whether one of some values is in its container just as we would write it. */
export function isUnedited(container: unknown, values: Values, name: string): boolean {
  if ("items" in values) return Array.isArray(container) && container.includes(name);
  // The parsers make objects that have no prototype.
  const found = isObject(container) ? structuredClone(container[name]) : undefined;
  return isDeepStrictEqual(found, values.members[name]);
}
