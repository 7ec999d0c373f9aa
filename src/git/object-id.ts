export { blobId } from "./object-format.js"; // SHIM
