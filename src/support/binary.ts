/** Judges decoded text by its start. A text file may hold a stray NUL or two. */
export const looksBinary = (text: string): boolean => text.slice(0, 1000).split("\0").length > 4;
