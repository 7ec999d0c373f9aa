const INTERVAL_BYTES = 16 * 2 ** 20;

let collector: Promise<() => void> | undefined;

/**
 * Recent replies live just long enough to reach V8's old space, which it lets grow past 100 MB
 * before it looks there. Returns a function to call with each count of bytes read.
 */
export function garbageLimiter(): (bytes: number) => Promise<void> {
  let sinceCollection = -INTERVAL_BYTES;
  return async (bytes) => {
    if ((sinceCollection += bytes) < INTERVAL_BYTES) return;
    sinceCollection = 0;
    (await (collector ??= findCollector()))();
  };
}

async function findCollector(): Promise<() => void> {
  if (globalThis.gc) return () => void globalThis.gc?.();
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  v8.setFlagsFromString("--expose-gc");
  const collect = vm.runInNewContext("globalThis.gc") as (() => void) | undefined;
  v8.setFlagsFromString("--no-expose-gc");
  return collect ?? (() => undefined);
}
