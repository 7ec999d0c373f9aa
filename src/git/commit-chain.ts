import { FILE_MODE } from "./object-format.js";
import { objectWriter, type ObjectWriter } from "./object-writer.js";
import type { Repository } from "./repository.js";

type File = readonly [path: string, content: Buffer];

export interface CommitDraft<Files = readonly File[]> {
  subject: string;
  /** From `formatSignature`. */
  signature: string;
  /** The whole tree, as paths and contents. No path has a control character. */
  files: Files;
}

// Past this many files, one pack costs less than a synced file for each object.
const MAX_LOOSE_FILES = 12;
// isomorphic-git makes several copies of a file, whereas git streams one that is past this size.
const MAX_LOOSE_BYTES = 8 * 2 ** 20;
const WRITE_BYTES = 65_536;

/**
 * Writes commits one on top of another and returns the last. No ref moves. A caller who gives a
 * writer must flush it.
 */
export async function writeChain(
  repo: Repository,
  parent: string | null,
  drafts: Iterable<CommitDraft> | AsyncIterable<CommitDraft>,
  callersWriter?: ObjectWriter,
): Promise<string | null> {
  const rest = (async function* () {
    yield* drafts;
  })();
  const first: CommitDraft[] = [];
  for (let files = 0, next = await rest.next(); !next.done; next = await rest.next()) {
    first.push(next.value);
    files += next.value.files.length;
    const needsPack = next.value.files.some(
      ([path, content]) => path.includes("/") || content.length > MAX_LOOSE_BYTES,
    );
    if (needsPack || files > MAX_LOOSE_FILES) return writePack(repo, parent, first, rest);
  }
  const writer = callersWriter ?? objectWriter(repo);
  let tip = parent;
  for (const draft of first) tip = await writeLoose(writer, tip, draft);
  if (!callersWriter) await writer.flush();
  return tip;
}

async function writeLoose(
  writer: ObjectWriter,
  parent: string | null,
  { files, ...commit }: CommitDraft,
): Promise<string> {
  const items = await Promise.all(
    files.map(async ([name, bytes]) => ({
      mode: FILE_MODE,
      name: Buffer.from(name).toString("latin1"),
      oid: await writer.writeBlob(bytes),
    })),
  );
  const tree = await writer.writeTree(items);
  return writer.writeCommit({ ...commit, tree, parent });
}

// fast-import needs a branch to build on. Resetting it at the end keeps it from being written.
const SCRATCH_BRANCH = "refs/checkpoints/importing";

type Streamed = CommitDraft<Iterable<File>>;

/** Like `writeChain`, always as one pack. It takes a commit's files one at a time. */
export function writePack(
  repo: Repository,
  parent: string | null,
  ...sources: (Iterable<Streamed> | AsyncIterable<Streamed>)[]
): Promise<string> {
  async function* stream(): AsyncGenerator<Buffer> {
    let parts: Buffer[] = [];
    let size = 0;
    const add = (command: string, data?: Buffer): void => {
      parts.push(Buffer.from(data ? `${command}data ${data.length}\n` : command));
      if (data) parts.push(data);
      size += command.length + (data?.length ?? 0);
    };
    if (parent) add(`reset ${SCRATCH_BRANCH}\nfrom ${parent}\n`);
    for (const drafts of sources) {
      for await (const { subject, signature, files } of drafts) {
        const people = `author ${signature}\ncommitter ${signature}\n`;
        add(`commit ${SCRATCH_BRANCH}\nmark :1\n${people}`, Buffer.from(`${subject}\n`));
        add("deleteall\n");
        for (const [path, content] of files) {
          add(`M ${FILE_MODE} inline "${path.replace(/["\\]/g, "\\$&")}"\n`, content);
          if (size < WRITE_BYTES) continue;
          // Joining would copy a large file.
          yield* content.length > MAX_LOOSE_BYTES ? parts : [Buffer.concat(parts)];
          [parts, size] = [[], 0];
        }
      }
    }
    add(`\nget-mark :1\nreset ${SCRATCH_BRANCH}\n\ndone\n`);
    yield Buffer.concat(parts);
  }
  return repo.git(["fast-import", "--quiet", "--done"], {
    input: stream(),
    config: [
      "fastimport.unpackLimit=0",
      "pack.compression=1",
      "core.ignoreCase=false",
      `core.bigFileThreshold=${MAX_LOOSE_BYTES}`,
    ],
    // zlib's buffers make glibc grow and shrink the heap for every object.
    env: { MALLOC_TRIM_THRESHOLD_: "16777216" },
  });
}
