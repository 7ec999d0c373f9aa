/** A function that works out its result once for each first argument. */
export function memoised<Args extends [unknown?, ...unknown[]], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<unknown, Result>();
  return (...args) => {
    if (!results.has(args[0])) results.set(args[0], compute(...args));
    return results.get(args[0]) as Result;
  };
}
