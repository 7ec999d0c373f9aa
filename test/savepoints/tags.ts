export const FIELDS =
  "protocol_version:3.0\n  category:decision\n  function:declaration\n  timestamp:2026-03-01T10:00:00Z";

/** A tag whose minute past the hour is `minute`. */
export function tag(content: string, minute = 0, more = "") {
  const fields = FIELDS.replace("10:00", `10:${String(minute).padStart(2, "0")}`);
  return `<Savepoint\n  ${fields}${more && `\n  ${more}`}\n  # ${content}\n/>`;
}
