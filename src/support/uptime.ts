/** A steady clock, in milliseconds. The first use of `performance` would cost one of them. */
export const uptimeMs = (): number => process.uptime() * 1000;
