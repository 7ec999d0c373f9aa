import type { Timeline } from "../../src/formats/timeline/data.js";
import { render, save, type RenderOptions } from "../../src/index.js";
import { LOG_REF } from "../../src/log/refs.js";
import { entryNumber, plant } from "../support/records.js";
import { scratchRepo, type Scratch } from "../support/scratch.js";

export const HOSTILE =
  '</script><script>document.title="ran"</script><img src="pixel.png" onerror="alert(1)"><!--';

export async function pageOf(repo: Scratch, options: RenderOptions = {}) {
  return String((await render(await repo.open(), "timeline", options)).content);
}

export const dataIn = (page: string): Timeline =>
  JSON.parse(/<script type="application\/json" id="data">(.*?)<\/script>/s.exec(page)?.[1] ?? "");

/** A week in March by two people: `auth` is merged, `search` squashed and `spike` left open. */
export async function weekOfWork() {
  const repo = await scratchRepo({ empty: true });
  const setDay = (day: number, hour: number) => {
    const date = `2026-03-0${day}T${hour}:00:00+00:00`;
    Object.assign(repo.env, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    return date;
  };
  const work = async (day: number, name: string, title: string, input = {}, options = {}) => {
    const createdAt = setDay(day, 12);
    const author = { name, email: `${name.toLowerCase()}@example.com` };
    await repo.commit(`Day ${day}`, { [`${day}.txt`]: title });
    await save(await repo.open(), { title, createdAt, author, ...input }, options);
  };
  const cut = (branch: string) => repo.git("switch", "--quiet", "-c", branch, "main");
  await work(1, "Ann", "Planned", { decisions: ["Retry three times"] });
  await cut("auth");
  await work(2, "Bob", "Race reproduced", { findings: ["Two tabs at the café"] });
  const fix = { decisions: ["Take a lock"], next: ["Load-test it"] };
  await work(3, "Bob", "Race fixed", fix, { supersede: ["three times"] });
  await cut("search");
  await work(4, "Ann", "Search works", { questions: ["Typos?"] });
  await cut("spike");
  await work(5, "Bob", HOSTILE, { decisions: [`Cache ${HOSTILE}`] });
  await repo.git("switch", "--quiet", "main");
  setDay(6, 10);
  await repo.git("merge", "--quiet", "--no-ff", "--no-edit", "auth");
  setDay(6, 11);
  await repo.git("merge", "--quiet", "--squash", "search");
  await repo.commit("Add search (#4)");
  await repo.git("branch", "--quiet", "-D", "search");
  await work(7, "Ann", "Released");
  return repo;
}

/** A log of numbered entries, a minute apart. */
export async function longLog(count: number, fieldsOf: (at: number) => object) {
  const repo = await scratchRepo();
  const entries = Array.from({ length: count }, (_, at) => entryNumber(at, fieldsOf(at)));
  await plant(await repo.open(), LOG_REF, entries);
  return repo;
}
