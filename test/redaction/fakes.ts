const LETTERS = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8";

/** Random-looking characters. Fake secrets are built at run time, so no scanner finds one here. */
export function noise(length: number, seed = 0, letters = LETTERS) {
  return Array.from({ length }, (_, at) => letters[(at * 5 + seed) % letters.length]).join("");
}

export const githubToken = (seed = 0) => `ghp_${noise(36, seed)}`;
