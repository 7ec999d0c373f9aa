const formatter = (options: Intl.DateTimeFormatOptions): ((time: number) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => (time === 0 ? "Undated" : format.format(time * 1000));
};

export const shortDay = formatter({ weekday: "short", day: "numeric", month: "short" });
export const fullDay = formatter({ dateStyle: "medium" });
export const dayAndTime = formatter({ dateStyle: "medium", timeStyle: "short" });
export const timeOfDay = formatter({ timeStyle: "short" });

/** `2026-06-09` in the reader's time zone, as a date field gives it. */
export function dayOf(time: number): string {
  const offset = new Date(time * 1000).getTimezoneOffset() * 60;
  return new Date((time - offset) * 1000).toISOString().slice(0, 10);
}

export function counted(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? noun : nouns}`;
}

/** One spelling for words that differ only in case or accents. */
export const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "");
