import "yargs";

// yargs has had this method since 17.7, but its published types lack it.
declare module "yargs" {
  interface Argv {
    usageConfiguration(configuration: { "hide-types": boolean }): this;
  }
}
