import { isUtf8 } from "node:buffer";

// C0 and C1 controls but tab and line feed, and the characters that reorder a line.
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Spells out what could drive a terminal. Keeps tabs and line breaks. */
export function escapeControls(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, (control) => {
    const hex = control.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
  });
}

/** Joins the lines of a text with spaces. */
export function oneLine(text: string): string {
  return text
    .split(/[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}

/** Turns each run of white space into a space. Matching single ones too would be far slower. */
export const singleSpaced = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ");

/** At most `limit` code points, the last an ellipsis when something was cut. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const points = [...text.slice(0, limit * 2 + 1)];
  return points.length <= limit ? text : `${points.slice(0, limit - 1).join("")}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return plural(bytes, "byte");
  const power = bytes < 2 ** 20 ? 1 : bytes < 2 ** 30 ? 2 : 3;
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${"KMG".charAt(power - 1)}iB`;
}

/** One spelling for words that differ only in case, accents or width. */
export function fold(text: string): string {
  if (!/[^\u0000-\u007f]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ßςøłđıæœ‘’]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize("NFC");
}

// Letters that Unicode does not take apart into a base and an accent.
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  ς: "σ",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  "‘": "'",
  "’": "'",
};

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

export function detectEncoding(bytes: Buffer): { encoding: Encoding; bomLength: number } {
  const [a, b, c] = bytes;
  if (a === 0xef && b === 0xbb && c === 0xbf) return { encoding: "utf-8", bomLength: 3 };
  if (a === 0xff && b === 0xfe) return { encoding: "utf-16le", bomLength: 2 };
  if (a === 0xfe && b === 0xff) return { encoding: "utf-16be", bomLength: 2 };
  if (a && b === 0) return { encoding: "utf-16le", bomLength: 0 };
  if (a === 0 && b) return { encoding: "utf-16be", bomLength: 0 };
  return { encoding: isUtf8(bytes) ? "utf-8" : "windows-1252", bomLength: 0 };
}

/** The text of a file however it was saved, without its BOM. Line ends stay as they are. */
export function decodeText(bytes: Buffer): string {
  const { encoding, bomLength } = detectEncoding(bytes);
  const body = bytes.subarray(bomLength);
  if (encoding === "utf-8") return body.toString("utf8");
  if (encoding === "windows-1252") return decodeStrayBytes(body);
  return new TextDecoder(encoding).decode(body);
}

/** Like `decodeText`, for bytes that come in parts. The first must have three bytes, or be the last. */
export function partDecoder(): (part: Buffer, isLast: boolean) => string {
  let wide: InstanceType<typeof TextDecoder> | null | undefined;
  let held: Buffer = Buffer.alloc(0);
  return (part, isLast) => {
    let bytes = held.length > 0 ? Buffer.concat([held, part]) : part;
    if (wide === undefined) {
      const { encoding, bomLength } = detectEncoding(bytes);
      wide = encoding.startsWith("utf-16") ? new TextDecoder(encoding) : null;
      bytes = bytes.subarray(bomLength);
    }
    if (wide) return wide.decode(bytes, { stream: !isLast });
    // The last character may be cut short, so it waits for the next part.
    const lead = isLast ? -1 : bytes.subarray(-3).findLastIndex((byte) => byte >= 0xc0);
    const end = lead < 0 ? bytes.length : Math.max(0, bytes.length - 3) + lead;
    held = Buffer.from(bytes.subarray(end));
    const whole = bytes.subarray(0, end);
    return isUtf8(whole) ? whole.toString() : decodeStrayBytes(whole);
  };
}

const UTF8_SEQUENCE_OR_STRAY =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

// Some Node releases decode this range as Latin-1 when asked for Windows-1252.
const WINDOWS_1252_FROM_0X80 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** One stray byte must not garble the UTF-8 around it, so each sequence is judged alone. */
function decodeStrayBytes(bytes: Buffer): string {
  return bytes.toString("latin1").replace(UTF8_SEQUENCE_OR_STRAY, (found) => {
    if (found.length > 1) return Buffer.from(found, "latin1").toString("utf8");
    return WINDOWS_1252_FROM_0X80[found.charCodeAt(0) - 0x80] ?? found;
  });
}
