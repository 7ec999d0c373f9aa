/** For a test that takes several seconds on an idle machine, or that drives another large program. */
export const SLOW = { timeout: 120_000 };
