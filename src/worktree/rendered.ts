/** What the work tree needs to know of the files that `render` writes. Paths start at its top. */
export interface RenderedFiles {
  /** Whether `render` writes a file at this path. */
  owns(path: string): boolean;
}
