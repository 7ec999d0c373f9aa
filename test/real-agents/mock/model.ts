import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { chatCompletions } from "./chat-completions.js";
import { generateContent } from "./generate-content.js";
import { messages } from "./messages.js";
import { responses } from "./responses.js";
import { json, type Body, type Encoded, type ToolCall } from "./wire.js";

const WIRES = [messages, responses, generateContent, chatCompletions];
const MAX_REQUESTS = 50;

/** What each reply reports. */
export const USAGE = { input: 1000, cached: 200, output: 50 };
export const SUMMARY = "A short account of the work so far.";

/** What the model does when the agent's main loop next asks it. */
export interface Step {
  text?: string;
  call?: ToolCall;
  /** Reports this many input tokens, which is how a story fills the context. */
  inputTokens?: number;
  /** Plays the step again until a request has this text, for an agent that works in the background. */
  until?: string;
  /** Leaves the request unanswered, and calls this instead. */
  hang?: () => void;
}

/** How an agent asks for a summary, and the form in which it wants one. */
export interface Compaction {
  request: RegExp;
  tag?: string;
}

/** A model that plays a script. Each request is written to `folder`, for whoever debugs a story. */
export class MockModel {
  /** The main loop's requests since `play`. */
  requests: Body[] = [];
  private steps: Step[] = [];
  private compaction?: Compaction;
  private thinkMs = 0;
  private count = 0;
  private readonly server = createServer((request, response) => this.serve(request, response));

  constructor(private readonly folder: string) {}

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get stepsLeft() {
    return this.steps.length;
  }

  async listen() {
    mkdirSync(this.folder, { recursive: true });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  play(steps: Step[], compaction: Compaction, thinkMs = 0) {
    this.thinkMs = thinkMs;
    this.steps = [...steps];
    this.compaction = compaction;
    this.requests = [];
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    // An agent that is killed leaves its request unfinished.
    const content = await readText(request).catch(() => "");
    const url = request.url ?? "";
    const send = (status: number, { type, content }: Encoded) =>
      void response.writeHead(status, { "content-type": type }).end(content);
    if (/count_?tokens/i.test(url)) return send(200, json({ input_tokens: 100, totalTokens: 100 }));
    const wire = WIRES.find(({ path }) => path.test(url));
    if (!wire || !content) return send(404, json({}));

    const body: Body = JSON.parse(content);
    const id = String(++this.count).padStart(3, "0");
    writeFileSync(join(this.folder, `${id}.json`), JSON.stringify(body, null, 1));
    const step = this.stepFor(body, wire.messages(body), wire.offersTools(body));
    await setTimeout(this.thinkMs);
    if (step.hang) return step.hang();
    const usage = { ...USAGE, input: step.inputTokens ?? USAGE.input };
    send(200, wire.encode({ id, text: step.text, call: step.call, usage }, body, url));
  }

  private stepFor(body: Body, messages: unknown[], offersTools: boolean): Step {
    const { request, tag } = this.compaction as Compaction;
    if (request.test(JSON.stringify(messages.slice(-2)))) {
      return { text: tag ? `<${tag}>${SUMMARY}</${tag}>` : SUMMARY };
    }
    // Some side requests want JSON, and the others take any text.
    if (!offersTools) return { text: "{}" };
    this.requests.push(body);
    const awaited = this.steps[0]?.until;
    if (awaited && !JSON.stringify(body).includes(awaited) && this.requests.length < MAX_REQUESTS) {
      return this.steps[0];
    }
    if (awaited) this.steps.shift();
    return this.steps.shift() ?? { text: "Done." };
  }
}
