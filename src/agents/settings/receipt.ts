export { scrubReceipts, verbatimReceipts } from "../../actions/setup/receipt.js"; // SHIM
