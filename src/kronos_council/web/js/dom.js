// Building elements. Strings only ever become text nodes, so no text can turn into markup.

export const $ = (id) => document.getElementById(id);

/** `el("p.quiet", {lang: "ko"}, "text")`. Attributes are optional; empty children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (tag === "button") node.type = "button"; // Inside a form it would submit.
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/** Name a control that shows no words. */
export function name(node, text) {
  node.setAttribute("aria-label", text);
  const key = node.getAttribute("aria-keyshortcuts");
  if (node.matches("button")) node.title = key ? `${text} (${key})` : text;
  return node;
}

/** A dialog would otherwise open where it was last scrolled to. */
export function openDialog(id) {
  $(id).showModal();
  $(id).scrollTop = 0;
}

/** A link that `follow()` follows inside the page, unless it is opened in a new tab. */
export function link(selector, href, follow, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  };
  return el(selector, { href, onclick }, ...children);
}
