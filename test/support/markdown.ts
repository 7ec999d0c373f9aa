import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";

const parser = unified().use(remarkParse).use(remarkGfm).use(remarkFrontmatter);

/** How remark reads a text: the judge of our scanner and of what we render. */
export const parse = (text: string) => parser.parse(text);
