import * as v from "valibot";
import { field, text } from "./common.js";

export const conversationFields = {
  conversations: field(v.array(v.object({ id: text })), "The threads that this checkpoint updates"),
};
