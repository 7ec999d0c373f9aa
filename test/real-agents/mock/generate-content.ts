import { eventStream, hasItems, json, type Body, type Wire } from "./wire.js";

/** Google's Gemini API. */
export const generateContent: Wire = {
  path: /:(streamG|g)enerateContent/,
  messages: (body) => body.contents as unknown[],
  offersTools: (body) => hasItems(body.tools),
  encode({ text, call, usage }, _body, url) {
    const parts: Body[] = [];
    if (text) parts.push({ text });
    if (call) parts.push({ functionCall: call });
    const answer = {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: {
        promptTokenCount: usage.input,
        cachedContentTokenCount: usage.cached,
        candidatesTokenCount: usage.output,
        totalTokenCount: usage.input + usage.output,
      },
    };
    return url.includes("alt=sse") ? eventStream([answer]) : json(answer);
  },
};
