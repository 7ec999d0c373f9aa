/** Set by the bundler from package.json. */
declare const PACKAGE_VERSION: string;
/** The real path of bin/git-checkpoint.cjs. Only the command has it, never the library. */
declare const LAUNCHER_PATH: string;
