import { createHash } from "node:crypto";
import { script, style } from "timeline:page";
import { hashOf } from "../../support/seal.js";
import type { Timeline } from "./data.js";
import { sealOf } from "./format.js";

const DOCTYPE = "<!doctype html>\n";

/** With no `<` in it, no stored text can end the element that holds it. */
const toEmbeddedJson = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");

export const embeddedSize = (value: unknown): number => Buffer.byteLength(toEmbeddedJson(value));

const allow = (source: string): string =>
  `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** The whole file. Stored text is only ever in its JSON, which the script shows as text. */
export function pageOf(data: Timeline): string {
  const policy = [
    "default-src 'none'",
    `script-src ${allow(script)}`,
    `style-src ${allow(style)}`,
    // The empty icon keeps a browser from asking a server for one.
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  const html = `<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Timeline</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. It makes no network request.</noscript>
<script type="application/json" id="data">${toEmbeddedJson(data)}</script>
<script>${script}</script>
</body>
</html>
`;
  return DOCTYPE + sealOf(hashOf([DOCTYPE, html])) + html;
}
