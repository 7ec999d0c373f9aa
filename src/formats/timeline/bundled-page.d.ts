/** The bundled contents of the `page` folder. bin/timeline-page.mjs makes this module. */
declare module "timeline:page" {
  export const script: string;
  export const style: string;
}
