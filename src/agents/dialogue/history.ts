import { advance, NEW_DIALOGUE, weightOf, type Dialogue } from "./dialogue.js";
import { REACH, RECORD_WEIGHT } from "./recent.js";
import type { Step } from "./types.js";

interface Message {
  id?: string;
  steps: readonly Step[];
}

/** A session that is a list of messages, whose latest can still be replaced or taken back. */
export class History {
  /** The messages that are out of reach, already applied. */
  private settled = NEW_DIALOGUE;
  private messages: Message[] = [];
  private readonly byId = new Map<string, Message>();
  private weight = 0;

  /** Adds a message, or replaces the one with the same id where it stands. */
  put(steps: readonly Step[], id?: string): void {
    if (id === undefined && steps.length === 0) return;
    this.weight += RECORD_WEIGHT + (id?.length ?? 0) + weightOf(steps);
    const known = id === undefined ? undefined : this.byId.get(id);
    if (known) return void (known.steps = steps);
    const message = { id, steps };
    this.messages.push(message);
    if (id !== undefined) this.byId.set(id, message);
    if (this.weight > 2 * REACH) this.settleOldest();
  }

  /** Removes a message and all after it, or everything when the id is unknown. */
  rewindTo(id: string): void {
    if (!this.byId.has(id)) return this.restart(NEW_DIALOGUE);
    while (this.byId.has(id)) this.pop();
  }

  /** Removes the latest requests, each with what followed it. */
  dropTurns(count: number): void {
    for (let left = count; left > 0 && this.messages.length > 0;) {
      if (this.pop()?.steps.some(({ kind }) => kind === "request")) left--;
    }
  }

  restart(from: Dialogue): void {
    [this.settled, this.messages, this.weight] = [from, [], 0];
    this.byId.clear();
  }

  dialogue(): Dialogue {
    return this.messages.flatMap(({ steps }) => steps).reduce(advance, this.settled);
  }

  private pop(): Message | undefined {
    const message = this.messages.pop();
    if (message?.id !== undefined) this.byId.delete(message.id);
    return message;
  }

  private settleOldest(): void {
    let keepFrom = this.messages.length;
    for (this.weight = 0; keepFrom > 0 && this.weight < REACH;) {
      const { id = "", steps = [] } = this.messages[--keepFrom] ?? {};
      this.weight += RECORD_WEIGHT + id.length + weightOf(steps);
    }
    this.weight = Math.min(this.weight, REACH);
    for (const { id, steps } of this.messages.splice(0, keepFrom)) {
      this.settled = steps.reduce(advance, this.settled);
      if (id !== undefined) this.byId.delete(id);
    }
  }
}
