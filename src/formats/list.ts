import { fromRoot } from "../git/paths.js";
import type { Repository } from "../git/repository.js";
import type { RenderedFiles } from "../worktree/rendered.js";
import { conversations } from "./conversations/format.js";
import { rootPrefix, SESSIONS } from "./conversations/paths.js";
import type { Format, FormatFlag, Outcome, PathTest } from "./format.js";
import { renderedPaths } from "./history.js";
import { memory } from "./memory/format.js";
import { pr } from "./pr/format.js";
import { quickStart, session } from "./session/format.js";
import { snapshot } from "./snapshot/format.js";
import { namesToRender } from "./target.js";
import { timeline } from "./timeline/format.js";

const DECLARED = [snapshot, memory, session, quickStart, conversations, pr, timeline] as const;

// All that follows is derived from that list.

type Declared = (typeof DECLARED)[number];
/** Turns `A | B` into `A & B`. */
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

export type ProjectionName = Declared["name"];
/** The options of every format. Each reads only its own. */
export type RenderOptions = AllOf<Parameters<Declared["render"]>[1]>;

export interface RenderResult extends Outcome {
  projection: ProjectionName;
}

const FORMATS: readonly Format<RenderOptions>[] = DECLARED;

export const PROJECTIONS: readonly ProjectionName[] = DECLARED.map(({ name }) => name);

export function isProjectionName(name: string): name is ProjectionName {
  return FORMATS.some((format) => format.name === name);
}

export function formatNamed(name: ProjectionName): Format<RenderOptions> {
  const format = FORMATS.find((each) => each.name === name);
  if (!format) throw new TypeError(`'${name}' is not a projection`);
  return format;
}

/** The flags of every format. The help of each starts with the formats that take it. */
export function formatFlags(): AllOf<Declared["flags"]> {
  const flags: Record<string, FormatFlag> = {};
  for (const [flag, spec] of FORMATS.flatMap((format) => Object.entries(format.flags))) {
    const takers = FORMATS.filter((format) => flag in format.flags).map(({ name }) => name);
    flags[flag] = { ...spec, help: `${takers.join(", ")}: ${spec.help}` };
  }
  return flags as AllOf<Declared["flags"]>;
}

/** The settings of every format, each with its help. */
export function formatSettings(): (readonly [name: string, help: string])[] {
  const files = FORMATS.flatMap(({ name, file }): [string, string][] =>
    file ? [[file.setting, `the file for \`render ${name}\`, from the top of the work tree`]] : [],
  );
  return [...new Map([...files, ...FORMATS.flatMap(({ settings = [] }) => settings)])];
}

/** What `checkpoint.render` asks for after each save. */
export function configuredProjections(repo: Repository): ProjectionName[] {
  const names = namesToRender(repo);
  for (const name of names.filter((each) => !isProjectionName(each))) {
    repo.reporter.warn(
      `checkpoint.render names '${name}'`,
      `use any of: ${PROJECTIONS.join(", ")}`,
    );
  }
  return names.filter(isProjectionName);
}

// The atomic writer's copy of a file that is being replaced.
const isTemporary: PathTest = (path) =>
  path.includes(".checkpoint-tmp-") && /(?:^|\/)\.[^/]+\.checkpoint-tmp-/.test(path);

/** What a save needs to know of the files that `render` writes. */
export function renderedFiles(repo: Repository): RenderedFiles {
  const owners = FORMATS.map((format) => ({ format, owns: format.owns(repo) }));
  const ownerOf = (path: string): Format<RenderOptions> | undefined =>
    owners.find(({ owns }) => owns(path))?.format;
  // A save asks this of every untracked file, so the tests are joined once and allocate nothing.
  const owns = owners.reduce<PathTest>(
    (earlier, { owns: own }) =>
      (path) =>
        earlier(path) || own(path),
    isTemporary,
  );
  return {
    owns,
    checkpointFolder: `${rootPrefix(repo)}${SESSIONS}/`,
    isWorkingFile: (path) => isTemporary(path) || !!ownerOf(path)?.isWorkingFile?.(path),
    wasRendered: (path) => renderedPaths(repo).some((each) => fromRoot(repo, each) === path),
    async userText(bytes, path) {
      const text = (await ownerOf(path)?.userText(bytes, path)) ?? bytes.toString();
      return text.replace(/[\r\n]+/g, "\n").trim();
    },
  };
}

/** Tells whether a path, from the top of the work tree, is one of the files that `render` writes. */
export const projectionMatcher = (repo: Repository): PathTest => {
  const files = renderedFiles(repo);
  return (path) => files.owns(path);
};
