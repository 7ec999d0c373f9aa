type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | false | undefined>;

function filled<Made extends Element>(
  element: Made,
  attributes: Attributes,
  children: Child[],
): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== undefined && child !== false));
  return element;
}

/** Makes an element. A string becomes a text node, so nothing that is stored is ever parsed. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, act: () => void, ...children: Child[]): HTMLElement {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", act);
  return element;
}

/** Sets lengths in pixels. The page's policy forbids a `style` attribute, but allows this. */
export function sized<Made extends HTMLElement | SVGElement>(
  element: Made,
  lengths: Record<string, number>,
): Made {
  for (const [name, length] of Object.entries(lengths))
    element.style.setProperty(name, `${length}px`);
  return element;
}

/** Runs the action that a plain key names, in place of the browser's. */
export function onKeys(element: HTMLElement, actions: Record<string, () => void>): void {
  element.addEventListener("keydown", (event) => {
    const act = actions[event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  });
}
