/** Git's own test for a binary file. */
export const isBinary = (content: Buffer): boolean => content.subarray(0, 8000).includes(0);

export const hasCrlf = (content: Buffer): boolean => content.includes("\r\n") && !isBinary(content);

export const withLf = (content: Buffer): Buffer =>
  Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");

export const withCrlf = (content: Buffer): Buffer =>
  Buffer.from(content.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
