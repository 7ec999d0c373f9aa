/** As much of a valibot schema as it takes to walk its fields. */
export interface Schema {
  type: string;
  entries?: Record<string, Schema>;
  wrapped?: Schema;
  item?: Schema;
  pipe?: unknown[];
}
