import { isDeepStrictEqual } from "node:util";
import { inferTitle, wholeInferredTitle } from "../entry/describe.js";
import { LISTS } from "../entry/items.js";
import { type Entry } from "../entry/schema.js";
import type { Redactor } from "./redactor.js";

// `--changed` splits its value at one of these, and trims the halves.
const ROW_SEPARATORS = ["=", ": ", " = "];
const IMPORTED_LISTS = [...LISTS, "issues", "routing"] as const;

type Hide = (text: string) => string;

interface Options {
  /** The entry as it was first saved. Its keywords outlive a correction of its title. */
  original?: Entry;
  /** Called before each field is redacted. */
  onField?: (field: string) => void;
}

/**
 * Some fields are cut or split from a longer text, and a piece of a secret no longer looks like
 * one. The entry holds that text too, so this redacts it whole and hides the same in each piece.
 * Call it before anything else is derived from an entry. The result still needs redacting.
 */
export function redactDerived(
  redactor: Redactor,
  entry: Entry,
  { original = entry, onField }: Options = {},
): Entry {
  const { git, imported, changed, savepoint } = entry;
  const hasPieces = entry.titleInferred || changed || savepoint || imported?.text !== undefined;
  if (!hasPieces) return entry;
  const fromImport = redactor.excerptsOf([imported?.text ?? ""]);
  const cutFrom = (field: string, ...wholes: (string | undefined)[]): Hide => {
    const fromWholes = redactor.excerptsOf(wholes.flatMap((whole) => whole ?? []));
    return (text) => {
      onField?.(field);
      return fromWholes(fromImport(text));
    };
  };
  const inferred = entry.titleInferred && git ? wholeInferredTitle(git) : undefined;
  // A title that was made from an agent's request is as private as the request.
  const title = entry.titleInferred && entry.activity ? inferTitle(git, "a folder") : entry.title;
  const safe = { ...entry, title: cutFrom("title", inferred)(title) };
  if (changed) {
    safe.changed = changed.map(({ layer, state }) => {
      const wholes = state ? ROW_SEPARATORS.map((separator) => layer + separator + state) : [];
      const hide = cutFrom("changed", ...wholes);
      return { layer: hide(layer), ...(state !== undefined && { state: hide(state) }) };
    });
  }
  if (savepoint?.keywords) {
    const { keywords } = savepoint;
    const said = [entry, original].flatMap((each) => [
      each.title,
      each.savepoint?.context,
      each.savepoint?.body,
    ]);
    const hide = cutFrom("savepoint.keywords", ...said, keywords.join(","), keywords.join(", "));
    safe.savepoint = { ...savepoint, keywords: keywords.map(hide) };
  }
  if (imported?.text !== undefined) redactImported(safe, cutFrom);
  // The log finds where an entry is stored by its identity.
  return isDeepStrictEqual(safe, entry) ? entry : safe;
}

/** Any text of an imported entry may be a piece of the file that it came from. */
function redactImported(entry: Entry, cutFrom: (field: string) => Hide): void {
  const { git } = entry;
  for (const name of ["session", "project", "phase", "status", "cost"] as const) {
    if (entry[name] !== undefined) entry[name] = cutFrom(name)(entry[name]);
  }
  for (const name of IMPORTED_LISTS) {
    if (entry[name]) entry[name] = entry[name].map(cutFrom(name));
  }
  if (git?.subject) entry.git = { ...git, subject: cutFrom("git.subject")(git.subject) };
}
