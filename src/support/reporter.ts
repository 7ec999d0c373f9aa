/** Where an operation sends what is not its result. */
export interface Reporter {
  warn(message: string, hint?: string): void;
  /** Long work calls this often, ending with `done` equal to `total`. */
  progress(label: string, done: number, total: number): void;
}

export const silentReporter: Reporter = { warn: () => undefined, progress: () => undefined };
