import { eventStream, hasItems, json, type Body, type Wire } from "./wire.js";

/** Anthropic's Messages API. */
export const messages: Wire = {
  path: /\/messages(\?|$)/,
  messages: (body) => body.messages as unknown[],
  offersTools: (body) => hasItems(body.tools),
  encode({ id, text, call, usage }, { model, stream }) {
    const content: Body[] = [];
    if (text) content.push({ type: "text", text });
    if (call)
      content.push({ type: "tool_use", id: `toolu_${id}`, name: call.name, input: call.args });
    const ending = { stop_reason: call ? "tool_use" : "end_turn" };
    const counts = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      output_tokens: usage.output,
    };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model, usage: counts };
    if (!stream) return json({ ...message, content, ...ending });
    return eventStream([
      { type: "message_start", message: { ...message, content: [] } },
      ...content.flatMap(blockEvents),
      { type: "message_delta", delta: ending, usage: { output_tokens: usage.output } },
      { type: "message_stop" },
    ]);
  },
};

/** A block starts empty, and one delta fills it. */
function blockEvents(block: Body, index: number): Body[] {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}
