import type { Repository } from "../git/repository.js";

export const PROJECTIONS = [
  "snapshot",
  "memory",
  "session",
  "quick-start",
  "conversations",
] as const;

export type ProjectionName = (typeof PROJECTIONS)[number];

export function isProjectionName(name: string): name is ProjectionName {
  return (PROJECTIONS as readonly string[]).includes(name);
}

/** What `checkpoint.render` asks for after each save. */
export function configuredProjections(repo: Repository): ProjectionName[] {
  const names = repo.config
    .all("checkpoint.render")
    .flatMap((value) => value.match(/[^\s,]+/g) ?? []);
  for (const name of names.filter((each) => !isProjectionName(each))) {
    repo.reporter.warn(
      `checkpoint.render names '${name}'`,
      `use any of: ${PROJECTIONS.join(", ")}`,
    );
  }
  return names.filter(isProjectionName);
}
