import * as fs from "node:fs";
import { pipeline, Readable, type Transform } from "node:stream";
import * as zlib from "node:zlib";
import { cannot, UserError } from "../../support/errors.js";
import { whenReady } from "../../support/files.js";
import { detectEncoding } from "../../support/text.js";

const CHUNK_BYTES = 2 ** 18;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/**
 * A file or a pipe in pieces: decompressed, UTF-16 turned into UTF-8, and without a BOM. Each piece
 * is overwritten by the next, since dead buffers pile up faster than they are collected.
 */
export async function* readChunks(path: string): AsyncGenerator<Buffer> {
  try {
    const [head, chunks] = await peek(rawChunks(path));
    yield* asUtf8(decompressed(path, head, chunks));
  } catch (error) {
    throw cannot(`read '${path}'`, error);
  }
}

/** The first chunk, and all of them still to be read. */
export async function peek(chunks: Chunks): Promise<[Buffer, AsyncGenerator<Buffer>]> {
  const rest = (async function* () {
    yield* chunks;
  })();
  const first = await rest.next();
  const head = first.done ? Buffer.alloc(0) : first.value;
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return [head, all()];
}

function* rawChunks(path: string): Generator<Buffer> {
  const file = path === "-" ? 0 : fs.openSync(path, "r");
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let filled = CHUNK_BYTES; filled === CHUNK_BYTES;) {
      // A pipe gives a little at a time, and the first chunk must be enough to tell the format.
      filled = 0;
      for (let count = 1; count > 0 && filled < CHUNK_BYTES; filled += count) {
        count = whenReady(() => fs.readSync(file, chunk, filled, CHUNK_BYTES - filled, null));
      }
      yield chunk.subarray(0, filled);
    }
  } finally {
    if (file !== 0) fs.closeSync(file);
  }
}

function decompressed(path: string, head: Buffer, chunks: AsyncIterable<Buffer>): Chunks {
  const magic = head.toString("hex", 0, 4);
  if (magic === "504b0304") {
    throw new UserError(`'${path}' is a zip archive`, { hint: "unzip it and name the folder" });
  }
  if (magic !== "28b52ffd" && !magic.startsWith("1f8b")) return chunks;
  const { createZstdDecompress } = zlib as {
    createZstdDecompress?: (options: object) => Transform;
  };
  const create = magic.startsWith("1f8b") ? zlib.createGunzip : createZstdDecompress;
  if (!create) {
    throw new UserError(`'${path}' is compressed with zstd, which this Node cannot read`, {
      hint: "run 'zstd -d' on it, or use Node 22.15 or later",
    });
  }
  async function* copies(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  const source = Readable.from(copies(), { objectMode: false });
  // A failure reaches whoever reads the last stream.
  return pipeline(source, create({ chunkSize: CHUNK_BYTES }), () => undefined);
}

async function* asUtf8(source: Chunks): AsyncGenerator<Buffer> {
  const [head, chunks] = await peek(source);
  const { encoding, bomLength } = detectEncoding(head.subarray(0, 4));
  const decoder = encoding.startsWith("utf-16") ? new TextDecoder(encoding) : undefined;
  let skip = bomLength;
  for await (const chunk of chunks) {
    const body = chunk.subarray(skip);
    yield decoder ? Buffer.from(decoder.decode(body, { stream: true })) : body;
    skip = 0;
  }
}
