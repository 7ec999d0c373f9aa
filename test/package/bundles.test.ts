import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { licencesOf } from "../../bin/licences.mjs";
import { LAUNCHER, PROJECT } from "../support/environment.mjs";
import { scratchFolder, scratchRepo } from "../support/scratch.js";

const DIST = join(PROJECT, "dist");
const bundlesWith = (text: string): string[] =>
  readdirSync(DIST).filter(
    (name) => name.endsWith(".cjs") && readFileSync(join(DIST, name), "latin1").includes(text),
  );

test("of the commands' bundles only render's holds remark, and the hooks' holds no yargs", () => {
  // The first word is in remark's parser, and the second in its writer.
  for (const word of ["atxHeadingSequence", "Cannot serialize"]) {
    expect(bundlesWith(word).filter((name) => name !== "render.cjs")).toEqual(["all.cjs"]);
  }
  expect(bundlesWith("__yargsString__")).toContain("save.cjs");
  expect(bundlesWith("__yargsString__")).not.toContain("hook.cjs");
});

test("the frequent commands run from their own bundles alone", async () => {
  const repo = await scratchRepo();
  const copy = scratchFolder().dir;
  for (const name of ["save", "log", "show", "search", "resume", "hook"]) {
    cpSync(join(DIST, `${name}.cjs`), join(copy, "dist", `${name}.cjs`));
  }
  const launcher = join(copy, "bin", "git-checkpoint.cjs");
  cpSync(join(PROJECT, "bin", "git-checkpoint.cjs"), launcher);
  repo.write("notes.md", "# Notes\n");
  const input = JSON.stringify({ session_id: "one", cwd: repo.dir });
  for (const args of [
    ["-m", "Saved", "--next", "Go on", "--decision", "Keep it"],
    ["log"],
    ["show"],
    ["search", "Saved"],
    ["resume"],
    ["hook", "post-commit"],
    ["hook", "start", "--agent", "claude"],
    ["hook", "prompt", "--agent", "claude"],
    ["hook", "turn", "--agent", "claude"],
  ]) {
    const result = await repo.exec(process.execPath, launcher, ...args, { input });
    expect(result, args.join(" ")).toMatchObject({ status: 0, stderr: "" });
  }
  // A hook keeps its failure for doctor.
  expect((await repo.run("doctor")).stdout).not.toContain("all.cjs");
});

test("reading the log, and a prompt with nothing to save, load no node:crypto", async () => {
  const repo = await scratchRepo();
  await repo.checkpoint("Saved");
  const report = `process.on("exit", () => console.error(process.moduleLoadList.join("\\n")));`;
  const input = JSON.stringify({ session_id: "one", cwd: repo.dir });
  const loadsCrypto = async (...args: string[]): Promise<boolean> => {
    const preload = ["--require", repo.write("../report.cjs", report)];
    const { status, stderr } = await repo.exec(process.execPath, ...preload, LAUNCHER, ...args, {
      input,
    });
    expect(status).toBe(0);
    return stderr.split("\n").includes("NativeModule crypto");
  };
  expect(await loadsCrypto("-m", "Again")).toBe(true);
  await loadsCrypto("hook", "prompt", "--agent", "claude");
  expect(await loadsCrypto("hook", "prompt", "--agent", "claude")).toBe(false);
  expect(await loadsCrypto("log")).toBe(false);
});

test("no module assigns to an export, since chunks read their imports once", () => {
  const sources = readdirSync(join(PROJECT, "src"), { recursive: true, encoding: "utf8" });
  const hasVariable = (path: string): boolean =>
    /^export (let|var) /m.test(readFileSync(join(PROJECT, "src", path), "utf8"));
  expect(sources.filter((path) => path.endsWith(".ts") && hasVariable(path))).toEqual([]);
});

describe("third-party licences", () => {
  const GRANT = "Permission is hereby granted to all.";

  function licenceOf(manifest: object, files: Record<string, string> = {}): string {
    const folder = `${scratchFolder().dir}/node_modules/thing`;
    mkdirSync(folder, { recursive: true });
    const all = { "package.json": JSON.stringify({ name: "thing", ...manifest }), "index.js": "" };
    for (const [name, text] of Object.entries({ ...all, ...files })) {
      writeFileSync(join(folder, name), text);
    }
    return licencesOf([`${folder}/index.js`]);
  }

  test("the text comes from the package, or else from its declared licence", () => {
    expect(licenceOf({}, { LICENSE: GRANT })).toContain(GRANT);
    expect(licenceOf({}, { "README.md": `# Thing\n\n## License\n\n${GRANT}\n` })).toContain(GRANT);
    expect(licenceOf({}, { "index.js": `// Copyright 2020 Ann\n// ${GRANT}\n` })).toContain(GRANT);
    expect(licenceOf({ license: "MIT", author: "Ann" })).toMatch(/Copyright \(c\) Ann[^]*AS IS/);
  });

  test.each([{}, { license: "MIT" }, { license: "Ours", author: "Ann" }])(
    "a package with only %j fails the build",
    (manifest) => expect(() => licenceOf(manifest)).toThrow("'thing' has no licence text"),
  );

  test("the notices of code that a package inlines are shipped", () => {
    const shipped = readFileSync(join(DIST, "THIRD-PARTY-LICENCES.txt"), "utf8");
    expect(shipped).toContain("Copyright jQuery Foundation and other contributors");
  });
});
