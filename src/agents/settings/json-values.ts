import { getNodeValue } from "jsonc-parser";
import { addMember, blankInside, ensureValue, parseSettings } from "./jsonc.js";
import { removeMember, restoreEmpty, valueAt, type JsonPath, type Node } from "./jsonc.js";
import { namesOf, type Syntax } from "./values.js";

const find = (text: string, at: JsonPath): Node | undefined => valueAt(parseSettings(text), ...at);

export const JSON_VALUES: Syntax = {
  empty: "{}\n",

  read(text, at) {
    const node = find(text, at);
    return node && (getNodeValue(node) as unknown);
  },

  add(original, values) {
    const { at } = values;
    const root = parseSettings(original);
    const depth = at.filter((_, last) => valueAt(root, ...at.slice(0, last + 1))).length;
    const blank = blankInside(original, valueAt(root, ...at.slice(0, depth)) as Node);
    let text = ensureValue(original, at, "items" in values ? [] : {});
    for (const name of namesOf(values)) {
      const container = find(text, at) as Node;
      text =
        "items" in values
          ? addMember(text, container, name)
          : addMember(text, container, values.members[name], name);
    }
    return [text, { ...values, made: at.length - depth, blank }];
  },

  remove(installed, addition) {
    const { at, made, blank = "" } = addition;
    let text = installed;
    for (const name of namesOf(addition).toReversed()) {
      const container = find(text, at);
      const node =
        "items" in addition
          ? container?.children?.findLast(({ value }) => value === name)
          : valueAt(container, name);
      if (node) text = removeMember(text, node);
    }
    if (text === installed) return text;
    const depth = Math.max(0, at.length - made);
    for (let length = at.length; length > depth; length--) {
      text = restoreEmpty(text, at.slice(0, length), undefined);
    }
    return restoreEmpty(text, at.slice(0, depth), blank);
  },

  spell: (values) => JSON.stringify("items" in values ? values.items : values.members),
};
