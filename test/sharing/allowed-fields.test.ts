import { expect, it } from "vitest";
import { ENTRY, LINK, TOMBSTONE, type Policy } from "../../src/actions/share/allowed-fields.js";
import { recordSchemas } from "../../src/entry/schema.js";
import type { Schema } from "../support/schema.js";

function faults(schema: Schema, policy: Policy | undefined, path: string): string[] {
  const inner = schema.wrapped ?? schema.item;
  if (inner) return faults(inner, policy, path);
  if (policy === undefined) return [`${path} has no policy`];
  if (policy === "never") return [];
  if (schema.entries) {
    if (typeof policy !== "object") return [`${path} needs a policy for each field`];
    return Object.entries(schema.entries).flatMap(([name, field]) =>
      faults(field, policy[name], `${path}.${name}`),
    );
  }
  if (policy === "as-is")
    return schema.type === "string" && !schema.pipe ? [`${path} is free text`] : [];
  return ["string", "record"].includes(schema.type) ? [] : [`${path} is not text`];
}

it("decides for every field whether it leaves, and sends no free text unredacted", () => {
  const policies = { snapshot: ENTRY, link: LINK, tombstone: TOMBSTONE };
  const found = Object.entries(policies).flatMap(([kind, policy]) =>
    faults(recordSchemas[kind as keyof typeof policies] as Schema, policy, kind),
  );
  expect(found).toEqual([]);
});
