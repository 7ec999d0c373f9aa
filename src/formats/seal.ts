export { hashOf, IN_FOOTER, IN_FRONT_MATTER, IN_MARKERS, isIntact, sealFooter, sealFrontMatter } from "../support/seal.js"; // SHIM
