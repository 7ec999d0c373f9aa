const MIB = 2 ** 20;

/** The newest record format that this release reads. */
export const FORMAT = 1;

export const MAX_RESPONSE_BYTES = 64 * MIB;
/** One record's entry.json. */
export const MAX_RECORD_BYTES = 16 * MIB;
/** One record's entry.json on its way to a teammate, whose every command may have to read it. */
export const MAX_SHARED_RECORD_BYTES = MIB;
/** One JSON document or `.jsonl` line, which may hold an escaped response. */
export const MAX_INPUT_BYTES = 160 * MIB;
/** Changed files listed in one entry. The counts cover them all. */
export const MAX_LISTED_CHANGES = 1000;
/** The fewest letters of an id that name it. */
export const MIN_PREFIX_LENGTH = 6;
