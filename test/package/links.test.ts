import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { toString } from "mdast-util-to-string";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { expect, test } from "vitest";
import { PROJECT } from "../support/environment.mjs";

const README = join(PROJECT, "README.md");
const DOCS = readdirSync(join(PROJECT, "docs"), { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(PROJECT, "docs", name));

const parser = unified().use(remarkParse).use(remarkGfm);
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

/** The anchor that GitHub gives a heading. */
const anchorOf = (heading) =>
  toString(heading)
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function readPage(path: string) {
  const nodes = descendants(parser.parse(readFileSync(path, "utf8")));
  const links = nodes
    .filter(({ url }) => url !== undefined && !/^\w+:/.test(url))
    .map(({ url }) => {
      const [file, anchor] = url.split("#");
      return { url, target: file ? resolve(dirname(path), file) : path, anchor };
    });
  return { links, anchors: nodes.filter(({ type }) => type === "heading").map(anchorOf) };
}

const pages = new Map([README, ...DOCS].map((path) => [path, readPage(path)]));

test("every relative link in the README and the docs leads to a file, and to its heading", () => {
  const resolves = ({ target, anchor }) =>
    anchor ? pages.get(target)?.anchors.includes(anchor) : existsSync(target);
  const broken = [...pages].flatMap(([path, { links }]) =>
    links.filter((link) => !resolves(link)).map(({ url }) => `${relative(PROJECT, path)}: ${url}`),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const linked = pages.get(README).links.map(({ target }) => target);
  expect(DOCS.filter((page) => !linked.includes(page))).toEqual([]);
});
