// Building elements. Strings become text nodes, so no name can ever be markup.

const isAbsent = (value) => value === null || value === undefined || value === false;
const present = (children) => children.flat(Infinity).filter((child) => !isAbsent(child));

function build(make, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = make(tag);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (!isAbsent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(parts));
  return element;
}

/** As in `el("a.button", { href }, "Open")`. The attributes may be left out. */
export const el = (selector, ...parts) =>
  build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);

export const fill = (element, ...children) => element.replaceChildren(...present(children));
