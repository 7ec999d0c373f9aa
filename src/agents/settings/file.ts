import { detectEncoding } from "../../support/text.js";

export interface SettingsText {
  /** The text as it is in the file. */
  original: string;
  /** The same, with an empty object for a blank JSON file. */
  text: string;
  /** The file's bytes for an edited text, in the encoding that it had. */
  encode(edited: string): Buffer;
}

/**
 * One character for each byte, or each UTF-16 unit. JSON's syntax and all that we add are ASCII, so
 * every other byte comes back as it was, valid or not.
 */
export function toSettingsText(bytes: Buffer | null, empty = "{}\n"): SettingsText {
  const { encoding, bomLength } = detectEncoding(bytes ?? Buffer.alloc(0));
  const whole = Buffer.from(bytes ?? []);
  const wide = encoding.startsWith("utf-16") && whole.length % 2 === 0;
  const inOrder = (units: Buffer): Buffer =>
    wide && encoding === "utf-16be" ? units.swap16() : units;
  const units = wide ? "utf16le" : "latin1";
  const text = inOrder(whole.subarray(bomLength)).toString(units);
  return {
    original: text,
    text: (text.trim() === "" && empty) || text,
    encode: (edited) =>
      Buffer.concat([whole.subarray(0, bomLength), inOrder(Buffer.from(edited, units))]),
  };
}
