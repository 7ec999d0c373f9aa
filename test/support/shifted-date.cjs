// Puts this process's Date ahead by TEST_CLOCK_AHEAD_MS, as the variable stands at each reading.
const RealDate = Date;
const now = () => RealDate.now() + Number(process.env.TEST_CLOCK_AHEAD_MS ?? 0);

module.exports = globalThis.Date = new Proxy(RealDate, {
  construct: (_, args, kind) => Reflect.construct(RealDate, args.length ? args : [now()], kind),
  get: (_, name) => (name === "now" ? now : RealDate[name]),
});
