export { excerptOfRequest, refersBack, setsRule } from "../../dialogue/requests.js"; // SHIM
