import { describe, expect, it } from "vitest";
import { daysMeant, findDate, settledOrder, spell } from "../../src/formats/notes/dates.js";

const meanings = (text: string) => {
  const date = findDate(text);
  return date && daysMeant(date, undefined).map((day) => spell(day, date));
};

describe("a written date", () => {
  it.each([
    ...["2026-06-09", "2026/6/9", "2026.06.09", "20260609", "2026年6月9日", "2026. 6. 9."],
    ...["9 June 2026", "9. JUNE 2026", "9th of June, 2026", "09-Jun-2026", "9-Jun-26"],
    ...["June 9, 2026", "Tuesday, Jun. 9th 2026", "2026 Jun 9", "06/09/2026 (Tue)"],
  ])("reads %s", (text) => {
    expect(meanings(`(${text}, session 3 — done)`)).toEqual(["2026-06-09T00:00:00"]);
  });

  it.each([
    ["2026-06-09 22:47 (Tue)", "22:47:00"],
    ["2026-06-09 (Tue) 22:47", "22:47:00"],
    ["2026-06-09T22:47:09.123Z", "22:47:09+00:00"],
    ["2026-06-09 22:47:09 -0700", "22:47:09-07:00"],
    ["2026-06-09 22:47 UTC+5:30", "22:47:00+05:30"],
    ["2026-06-09 22:47 PDT", "22:47:00-07:00"],
    ["2026-06-09 14:00-16:00", "14:00:00"],
    ["June 9, 2026 at 10:47\u202fPM", "22:47:00"],
    ["June 9, 2026, 12:05 a.m.", "00:05:00"],
    ["9 June 2026 3pm", "15:00:00"],
  ])("reads the time in %s", (text, time) => {
    expect(meanings(text)).toEqual([`2026-06-09T${time}`]);
  });

  it("keeps both meanings, or none", () => {
    expect(meanings("03/04/2026")).toEqual(["2026-04-03T00:00:00", "2026-03-04T00:00:00"]);
    expect(meanings("04/04/2026")).toHaveLength(1);
    expect(meanings("2026-02-30")).toEqual([]);
    expect(meanings("2026-02-03 25:00")).toEqual([]);
    for (const text of ["v1.2.10", "release 4.11.10", "session 15"])
      expect(meanings(text)).toBeUndefined();
  });

  it("takes the order from the file's other dates only when they agree", () => {
    const order = (...texts: string[]) => settledOrder(texts.map((text) => findDate(text)!));
    expect(order("03/04/2026", "25/03/2026")).toBe("dmy");
    expect(order("03/25/2026", "2026-01-01")).toBe("mdy");
    expect(order("03/25/2026", "25/03/2026")).toBeUndefined();
    expect(order("25/03/26")).toBeUndefined();
  });
});
