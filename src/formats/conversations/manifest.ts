import * as v from "valibot";
import { CONVERSATION_ID } from "../../entry/fields/conversation.js";
import { isObject, tryParseJson } from "../../support/json.js";
import { MANAGED_BY } from "../../threads/conversations/document.js";
import { conversationPath, kindOf, SESSIONS } from "./paths.js";

/** Our tokens start with this, so that we can tell our transactions from another tool's. */
export const TOKEN_PREFIX = "6c09c4ec";

const header = {
  managed_by: v.literal(MANAGED_BY),
  transaction_version: v.literal(1),
  token: v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/)),
};

const hashes = v.record(v.string(), v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)));

export const markerSchema = v.strictObject({ ...header, manifest: v.string() });

export const manifestSchema = v.strictObject({
  ...header,
  new_checkpoint: v.string(),
  existing: hashes,
  absent: v.array(v.string()),
  candidate: hashes,
  created_directories: v.array(v.string()),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;

/** Whether the manifest has the only shape that the format's own publisher writes. */
function isOnePublication({ existing, absent, candidate, new_checkpoint }: Manifest): boolean {
  const paths = Object.keys(candidate);
  const count = (kind: string): number => paths.filter((path) => kindOf(path) === kind).length;
  return (
    paths.length === Object.keys(existing).length + absent.length &&
    kindOf(new_checkpoint) === "checkpoint" &&
    absent.includes(new_checkpoint) &&
    count("checkpoint") === 1 &&
    count("index") === 1 &&
    count("conversation") > 0
  );
}

/** Says what is wrong with a manifest. It chooses the files to restore, so it is checked strictly. */
export function manifestFault(manifest: Manifest): string | undefined {
  const { existing, absent, candidate, created_directories: folders } = manifest;
  const before = [...Object.keys(existing), ...absent];
  const known = new Set(before);
  const isFolder = (path: string): boolean =>
    path === SESSIONS || (CONVERSATION_ID.test(path) && known.has(conversationPath(path)));
  if (!before.every(kindOf) || !folders.every(isFolder)) return "it names an unexpected path";
  if (
    known.size < before.length ||
    !Object.keys(candidate).every((path) => known.has(path)) ||
    !absent.every((path) => Object.hasOwn(candidate, path))
  ) {
    return "its candidates are not its existing and absent files";
  }
  // A render may add several checkpoints or none, and remove files.
  if (manifest.token.startsWith(TOKEN_PREFIX) || isOnePublication(manifest)) return undefined;
  return "it does not list one new checkpoint, the index and a conversation";
}

/** Undefined unless it is JSON of the schema's exact shape, with no key given twice. */
export function parseExact<Schema extends v.GenericSchema>(
  schema: Schema,
  bytes: Buffer | null,
): v.InferOutput<Schema> | undefined {
  const text = String(bytes);
  const value = tryParseJson(text);
  if (!v.is(schema, value)) return undefined;
  // Outside strings, valid JSON has one colon for each key as written.
  const written = text.replace(/\\./g, "").replace(/"[^"]*"|[^:"]+/g, "").length;
  const countKeys = (each: unknown): number =>
    isObject(each)
      ? Object.values(each).reduce<number>((sum, item) => sum + 1 + countKeys(item), 0)
      : 0;
  return written === countKeys(value) ? value : undefined;
}
