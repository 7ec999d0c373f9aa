import { eventStream, hasItems, type Body, type Wire } from "./wire.js";

/** OpenAI's Responses API, for a model that calls every tool from a script. */
export const responses: Wire = {
  path: /\/responses$/,
  messages: (body) => body.input as unknown[],
  offersTools: ({ tools, input }) =>
    hasItems(tools) || (input as Body[]).some(({ type }) => type === "additional_tools"),
  encode({ id, text, call, usage }) {
    const items: Body[] = [];
    if (text) {
      const phase = call ? "commentary" : "final_answer";
      const content = [{ type: "output_text", text }];
      items.push({ type: "message", id: `msg_${id}`, role: "assistant", phase, content });
    }
    if (call) {
      const input = `text(await tools.${call.name}(${JSON.stringify(call.args)}))`;
      items.push({ type: "custom_tool_call", call_id: `call_${id}`, name: "exec", input });
    }
    const counts = {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    return eventStream([
      { type: "response.created", response: { id: `resp_${id}` } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: `resp_${id}`, usage: counts } },
    ]);
  },
};
