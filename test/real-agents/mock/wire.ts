export interface ToolCall {
  name: string;
  args: unknown;
}

/** One answer of the model, in no protocol's shape. */
export interface Reply {
  /** Differs for each reply of a story. */
  id: string;
  text?: string;
  call?: ToolCall;
  /** `input` includes `cached`. */
  usage: { input: number; cached: number; output: number };
}

export type Body = Record<string, unknown>;

/** An HTTP response. */
export interface Encoded {
  type: string;
  content: string;
}

/** One of the protocols in which agents talk to a model. */
export interface Wire {
  path: RegExp;
  messages(body: Body): unknown[];
  /** Side requests, such as one for a session's title, offer none. */
  offersTools(body: Body): boolean;
  encode(reply: Reply, body: Body, url: string): Encoded;
}

export const hasItems = (value: unknown) => Array.isArray(value) && value.length > 0;

export function json(value: unknown): Encoded {
  return { type: "application/json", content: JSON.stringify(value) };
}

/** Server-sent events. One that has a `type` is named after it. */
export function eventStream(events: (Body | string)[]): Encoded {
  const frames = events.map((event) => {
    if (typeof event === "string") return `data: ${event}\n\n`;
    return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  });
  return { type: "text/event-stream", content: frames.join("") };
}
