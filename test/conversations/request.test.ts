import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRequest } from "../../src/actions/conversation/request.js";
import { Refusal } from "../../src/formats/conversations/refusal.js";
import { Tree } from "../../src/formats/conversations/tree.js";
import { validateTree } from "../../src/formats/conversations/validate/tree.js";
import { updateFromDocument } from "../../src/threads/conversations/from-document.js";
import { scratchFolder } from "../support/scratch.js";
import {
  BOUNDARY,
  checkpointDocument,
  conversationDocument,
  NAME,
  requestText,
} from "./support.js";

const HEADERS = ["index_base: absent", "conversation: parser absent"];
const SMALL = requestText(HEADERS, "One\n", { parser: "@CHECKPOINT@\n" });
const END = `--${BOUNDARY} end--\n`;
const parse = (text: string) => parseRequest(Buffer.from(text));

test("headers and parts may come in any order", () => {
  const [head, body] = SMALL.split("\n\n");
  const [checkpoint, conversation] = body.split(/(?=^--)/m);
  const shuffled = `${head.split("\n").reverse().join("\n")}\n\n${conversation}${checkpoint}${END}\n\n`;
  expect(parse(shuffled)).toEqual({
    checkpointName: NAME,
    checkpoint: "One\n",
    indexBase: "absent",
    conversations: [{ id: "parser", base: "absent", document: "@CHECKPOINT@\n" }],
  });
});

test.each<[string, string | RegExp, string]>([
  ["carriage return", "One\n", "One\r\n"],
  ["no NUL", "One", "O\0"],
  ["a blank line", "\n\n", "\n"],
  ["request must be 1", "request: 1", "request: 2"],
  ["hex digits", BOUNDARY, "abc"],
  ["checkpoint_name must be", NAME, "../x.md"],
  ["index_base must be", "base: absent", "base: sha256:12"],
  ["'index_base' is missing", "index_base: absent\n", ""],
  ["is unknown", "index_base", "colour: red\nindex_base"],
  ["is repeated", "index_base", "index_base: absent\nindex_base"],
  ["must give an id", "parser absent", "parser"],
  ["not a conversation id", /parser/g, "../up"],
  ["given twice", "index_base", "conversation: parser absent\nindex_base"],
  ["not 0", "\nconversation: parser absent", ""],
  ["not 33", "index_base", `${"conversation: a absent\n".repeat(32)}index_base`],
  ["before the first part", "\n\n", "\n\nHello\n"],
  ["last marker", END, ""],
  ["after the end", END, `${END}More\n`],
  ["not expected here", END, END + END],
  ["'checkpoint' is missing", " checkpoint--", " conversation site--"],
  ["'checkpoint' is repeated", " conversation parser--", " checkpoint--"],
  ["no header declares", END, `--${BOUNDARY} conversation site--\nx\n${END}`],
  ["is empty", "One\n", ""],
  ["lacks @CHECKPOINT@", "@CHECKPOINT@", "x"],
  ["larger than 4 MiB", "One", "x".repeat(4 * 2 ** 20)],
  ["limit of 8 MiB", "One", "x".repeat(8 * 2 ** 20)],
])("a request is invalid: %s", (words, from, to) => {
  expect(() => parse(SMALL.replace(from, to))).toThrow(words);
});

const folder = scratchFolder();

function review(checkpoint: string, conversation: string) {
  const session = `_conversations/sessions/${NAME}`;
  const files = [session, "parser/CONVERSATION.md", "CONVERSATIONS.md"];
  const changes = new Map(
    files.map((path) => [path, path === session ? checkpoint : conversation]),
  );
  updateFromDocument("parser", conversation);
  return validateTree(new Tree(folder.dir, folder.path(".scratch"), changes), { session });
}

test("a mangled request is refused or read, and its documents judged, without a crash", () => {
  const whole = requestText(HEADERS, checkpointDocument(folder.dir), {
    parser: conversationDocument(),
  });
  const pieces = [
    "\n",
    "\n\n",
    "---\n",
    "```\n",
    "## ",
    "[a](",
    "%zz%00)",
    ": ",
    "|",
    END,
    "\u2028",
  ];
  const inserted = fc.oneof(
    fc.constantFrom(...pieces).map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 2 }),
  );
  const splices = fc.array(fc.tuple(fc.nat(whole.length), fc.nat(30), inserted), { maxLength: 3 });
  const seen = { read: 0, refused: 0 };
  const property = fc.property(splices, (edits) => {
    const bytes = edits.reduce(
      (now, [at, cut, piece]) =>
        Buffer.concat([now.subarray(0, at), piece, now.subarray(at + cut)]),
      Buffer.from(whole),
    );
    try {
      const { checkpoint, conversations } = parseRequest(bytes);
      review(checkpoint, conversations[0].document);
      seen.read++;
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      seen.refused++;
    }
  });
  fc.assert(property, { seed: 9, numRuns: 1500 });
  expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(200);
});

// Work that grew with the square of the size would not end in time here.
test.each(["[", "[a](", "[a](#)", " ", "\n", "- [", "everything ", "all ", ".", "- Claim: x\n"])(
  "a long run of %j is judged",
  (piece) => {
    const filler = piece.repeat(2 ** 17 / piece.length);
    const swollen = conversationDocument().replace(/Port the lexer|A smaller|npm test/g, (words) =>
      words.replace(" ", () => filler),
    );
    expect(review(checkpointDocument(folder.dir), swollen).length).toBeGreaterThan(0);
  },
);
