const SLOT = 3;
const MAX_LOAD = 0.75;

/** Eight of an id's letters as 32 bits. */
function bitsOf(id: string, start: number): number {
  let bits = 0;
  for (let at = start; at < start + 8; at++) bits = (bits << 4) | (id.charCodeAt(at) - 107);
  return bits;
}

/** A small whole number for each of some ids. A million take 16 MB, where a `Map` takes 100. */
export class IdTable {
  size = 0;
  // A slot is the id's two halves, and its number plus one. Zero there marks a free slot.
  private slots: Int32Array;

  /** It grows past `expected` ids, but then holds the old slots for a while too. */
  constructor(expected = 8) {
    this.slots = new Int32Array(Math.ceil((expected + 1) / MAX_LOAD) * SLOT);
  }

  get(id: string): number | undefined {
    const stored = this.slots[this.find(bitsOf(id, 0), bitsOf(id, 8)) + 2];
    return stored ? stored - 1 : undefined;
  }

  has(id: string): boolean {
    return this.get(id) !== undefined;
  }

  set(id: string, value = 0): void {
    if (this.put(bitsOf(id, 0), bitsOf(id, 8), value + 1)) this.size++;
    if (this.size * SLOT < this.slots.length * MAX_LOAD) return;
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT)
      if (old[at + 2]) this.put(old[at] as number, old[at + 1] as number, old[at + 2] as number);
  }

  /** True when the id is new. */
  private put(high: number, low: number, stored: number): boolean {
    const { slots } = this;
    const at = this.find(high, low);
    const isNew = slots[at + 2] === 0;
    [slots[at], slots[at + 1], slots[at + 2]] = [high, low, stored];
    return isNew;
  }

  /** The id's slot, or the free one that it would take. */
  private find(high: number, low: number): number {
    const { slots } = this;
    const mixed = Math.imul(Math.imul(high, 0x9e3779b1) ^ low, 0x85ebca6b);
    // Ids that a program numbered differ in few bits, which only the product's top bits all feel.
    let at = Math.floor(((mixed >>> 0) / 2 ** 32) * (slots.length / SLOT)) * SLOT;
    while (slots[at + 2] !== 0 && (slots[at] !== high || slots[at + 1] !== low))
      at = (at + SLOT) % slots.length;
    return at;
  }
}
