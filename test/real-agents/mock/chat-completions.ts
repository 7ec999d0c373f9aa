import { eventStream, hasItems, json, type Body, type Wire } from "./wire.js";

/** OpenAI's Chat Completions API. */
export const chatCompletions: Wire = {
  path: /\/chat\/completions$/,
  messages: (body) => body.messages as unknown[],
  offersTools: (body) => hasItems(body.tools),
  encode({ id, text, call, usage }, { model, stream }) {
    const message: Body = { role: "assistant", content: text ?? null };
    if (call) {
      const called = { name: call.name, arguments: JSON.stringify(call.args) };
      message.tool_calls = [{ index: 0, id: `call_${id}`, type: "function", function: called }];
    }
    const ending = { index: 0, finish_reason: call ? "tool_calls" : "stop" };
    const counts = {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    const object = stream ? "chat.completion.chunk" : "chat.completion";
    const head = { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model };
    if (!stream) return json({ ...head, choices: [{ ...ending, message }], usage: counts });
    return eventStream([
      { ...head, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...head, choices: [{ ...ending, delta: {} }], usage: counts },
      "[DONE]",
    ]);
  },
};
