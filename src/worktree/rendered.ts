/** What the work tree needs to know of the files that `render` writes. Paths start at its top. */
export interface RenderedFiles {
  /** Whether `render` writes a file at this path. */
  owns(path: string): boolean;
  /** The folder that gains a file for each checkpoint. It ends in a slash. */
  checkpointFolder: string;
  /** Whether it is a lock or a staged copy, which never holds a person's work. */
  isWorkingFile(path: string): boolean;
  /** Whether a render in this repository has written the file. */
  wasRendered(path: string): boolean;
  /** A file's text without what a render wrote. Texts that differ only in blank lines are equal. */
  userText(bytes: Buffer, path: string): Promise<string>;
}
