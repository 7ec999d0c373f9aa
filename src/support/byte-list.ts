const MIB = 2 ** 20;

/**
 * Memory that is never written costs nothing, so a long list takes one large step. The buffers of
 * many middling steps would stay in the process once freed, whereas one of this size is given back.
 */
function roomFor(bytes: number): number {
  return bytes > MIB ? Math.max(40 * MIB, bytes * 2) : Math.max(4096, bytes * 4);
}

/** Bytes that are added a few at a time. They live outside the heap, and cost the collector nothing. */
export class ByteList {
  length = 0;
  private buffer = Buffer.allocUnsafeSlow(0);

  /** All of them, aligned for any typed array. It is good until the list next changes. */
  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** Adds so many bytes, and returns them to be filled. */
  grow(count: number): Buffer {
    if (this.length + count > this.buffer.length) {
      const larger = Buffer.allocUnsafeSlow(roomFor(this.length + count));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    return this.buffer.subarray(this.length, (this.length += count));
  }

  add(bytes: Uint8Array): void {
    this.grow(bytes.length).set(bytes);
  }

  /** Keeps the memory for what is added next. */
  clear(): void {
    this.length = 0;
  }
}
