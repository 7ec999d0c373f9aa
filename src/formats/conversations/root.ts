export { mainCheckout as durableCheckout } from "../../git/main-checkout.js"; // SHIM
export { statOf } from "./tree.js"; // SHIM
