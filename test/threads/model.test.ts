import { expect, it } from "vitest";
import { save } from "../../src/index.js";
import { scratchTeam, type Member } from "../sharing/team.js";
import { seeded } from "../support/random.mjs";
import { SLOW } from "../support/slow.js";
import { inForce } from "./support.js";

interface Note {
  author: number;
  branch: string;
  text?: string;
  pinned?: boolean;
  retires?: Note;
  everywhere?: boolean;
  /** The clones that have it. */
  known: Set<number>;
}

/**
 * The rule in its plain form: notes are lines of a committed file. A branch starts with its parent's,
 * a commit takes in those of its branch, and a merge of any kind brings the other branch's.
 */
class Model {
  readonly notes: Note[] = [];
  readonly on = new Map<string, Set<Note>>([["main", new Set()]]);

  add(note: Note) {
    this.notes.push(note);
    this.on.get(note.branch)!.add(note);
  }

  bring(from: string, to: string) {
    this.on.set(to, new Set([...(this.on.get(to) ?? []), ...this.on.get(from)!]));
  }

  reaches = (note: Note, branch: string) => note.pinned || this.on.get(branch)!.has(note);

  inForce(clone: number, branch: string) {
    const known = this.notes.filter((note) => note.known.has(clone));
    const holds = (by: Note) => this.reaches(by, branch) || by.everywhere || by.retires!.pinned;
    return known.filter(
      (note) =>
        note.text &&
        this.reaches(note, branch) &&
        !known.some((by) => by.retires === note && holds(by)),
    );
  }
}

const SEEDS = [1, 2, 3, 4, 5, 6];

it.each(SEEDS)(
  "agrees with the plain rule over random work in two clones (seed %i)",
  SLOW,
  async (seed) => {
    const random = seeded(seed);
    const { join } = await scratchTeam();
    const clones = [
      await join("a", undefined, "--no-local"),
      await join("b", undefined, "--no-local"),
    ];
    const model = new Model();
    const topics: {
      name: string;
      owner: number;
      commits: number;
      isParent?: boolean;
      parent: string;
    }[] = [];
    const story: string[] = [];
    let serial = 0;
    let time = Math.floor(Date.now() / 1000) - 30 * 86_400;
    const git = (clone: Member, ...words: string[]) => {
      const date = `${(time += 60)} +0000`;
      return clone.git(...words, { env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
    };
    const record = async (who: number, note: Omit<Note, "author" | "known">) => {
      const input = {
        title: `Save ${serial++}`,
        decisions: note.text ? [note.text] : [],
        pinned: note.pinned,
        createdAt: new Date((time += 60) * 1000).toISOString(),
      };
      await save(await clones[who].open(), input, {
        supersede: note.retires && [note.retires.text!],
      });
      model.add({ ...note, author: who, known: new Set([who]) });
    };
    const commit = async (who: number, branch: string) => {
      const name = `file-${serial++}`;
      clones[who].write(name, `${name}\n`);
      await git(clones[who], "add", name);
      await git(clones[who], "commit", "--quiet", "-m", `Add the ${name}`);
      await record(who, { branch });
    };
    const publish = async (who: number) => {
      await git(clones[who], "push", "--quiet", "origin", "main");
      await git(clones[1 - who], "switch", "--quiet", "main");
      await git(clones[1 - who], "pull", "--quiet", "--ff-only");
    };
    const check = async (who: number, branch: string) => {
      const expected = model
        .inForce(who, branch)
        .map(({ text }) => text)
        .sort();
      expect(
        await inForce(clones[who], { branch }),
        `${branch} in clone ${who} after:\n${story.join("\n")}`,
      ).toEqual(expected);
    };

    for (let step = 0; step < 45; step++) {
      const who = random.below(2);
      const clone = clones[who];
      const topic =
        random.below(4) > 0 ? random.pick(topics.filter(({ owner }) => owner === who)) : undefined;
      const branch = topic?.name ?? "main";
      const action = random.pick([
        "decide",
        "decide",
        "retire",
        "commit",
        "commit",
        "cut",
        "land",
        "land",
        "update",
        "sync",
      ]);
      story.push(`${who} on ${branch}: ${action}`);
      await git(clone, "switch", "--quiet", branch);
      if (action === "decide")
        await record(who, {
          branch,
          text: `Rule ${serial++}.`,
          pinned: random.below(8) === 0 || undefined,
        });
      if (action === "retire") {
        const unretired = model.notes.filter(
          (note) =>
            note.text &&
            note.known.has(who) &&
            !model.notes.some(({ retires }) => retires === note),
        );
        const retires = random.pick(unretired);
        if (retires)
          await record(who, {
            branch,
            retires,
            everywhere: retires.author === who && !model.reaches(retires, branch),
          });
      }
      if (action === "commit") {
        await commit(who, branch);
        if (topic) topic.commits++;
        else await publish(who);
      }
      if (action === "cut" || (action === "land" && !topic)) {
        const name = `topic-${serial++}`;
        await git(clone, "switch", "--quiet", "-c", name);
        topics.push({ name, owner: who, commits: 0, parent: branch });
        if (topic) topic.isParent = true;
        model.bring(branch, name);
        await record(who, { branch: name });
      } else if (action === "land" && topic?.commits) {
        const how = random.pick(
          topic.parent === "main" && !topic.isParent ? ["merge", "squash", "rebase"] : ["merge"],
        );
        story.push(`  by ${how}`);
        if (how === "rebase") {
          await git(clone, "rebase", "--quiet", "main");
          await record(who, { branch });
        }
        await git(clone, "switch", "--quiet", "main");
        await git(
          clone,
          "merge",
          "--quiet",
          "--no-edit",
          { merge: "--no-ff", squash: "--squash", rebase: "--ff-only" }[how as string]!,
          branch,
        );
        if (how === "squash") await git(clone, "commit", "--quiet", "--no-edit", "--allow-empty");
        await git(clone, "branch", "--quiet", "-D", branch);
        topics.splice(topics.indexOf(topic), 1);
        model.bring(branch, "main");
        await publish(who);
      }
      if (action === "update" && topic) {
        // Main moves first, so that every note on it has been committed.
        await git(clone, "switch", "--quiet", "main");
        await commit(who, "main");
        await publish(who);
        await git(clone, "switch", "--quiet", branch);
        const rebases = topic.parent === "main" && !topic.isParent && random.below(2) === 0;
        await git(
          clone,
          ...(rebases ? ["rebase", "--quiet", "main"] : ["merge", "--quiet", "--no-edit", "main"]),
        );
        model.bring("main", branch);
        // Until main moves again, what is saved at the commit that was taken in reaches here too.
        await git(clone, "switch", "--quiet", "main");
        await commit(who, "main");
        await publish(who);
      }
      if (action === "sync" || step === 44) {
        await clone.push();
        await clones[1 - who].pull();
        for (const note of model.notes) if (note.author === who) note.known.add(1 - who);
      }
      if (step % 5 !== 4) continue;
      for (const each of [0, 1]) await check(each, "main");
      for (const { name, owner } of topics) await check(owner, name);
    }
  },
);
