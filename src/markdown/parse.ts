import type { Root } from "mdast";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";

// Callers cut their text from the source, so they need no inline nodes, which are slow to find.
const INLINE_CONSTRUCTS = [
  ...["attention", "strikethrough", "codeText", "htmlText", "characterReference"],
  ...["labelStartImage", "labelStartLink", "labelEnd", "gfmFootnoteCall"],
  ...["gfmPotentialFootnoteCall", "autolink", "wwwAutolink", "protocolAutolink", "emailAutolink"],
];

const parser = unified()
  .data("micromarkExtensions", [{ disable: { null: INLINE_CONSTRUCTS } }])
  .use(remarkParse)
  .use(remarkGfm);

/** The blocks of a text, with their positions. A long text must be cut into chunks first. */
export function parse(text: string): Root {
  return parser.parse(text);
}
