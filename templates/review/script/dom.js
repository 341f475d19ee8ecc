// Builds elements. Every string becomes a text node, so nothing from a repository is ever read as HTML.

const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\p{Cs}]/gu;

/** Control characters, those that reorder text, and stray bytes are spelt out. */
function printable(text) {
  return String(text).replace(INVISIBLE, (each) => {
    const code = each.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** `el("a.chip", {href}, "text", child)`. Lists are flattened, and what is absent, false or zero is left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, children);
}

function svg(tag, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), children);
}

function fill(node, children) {
  for (const child of children.flat(Infinity)) {
    if (!child) continue;
    if (child instanceof Node) node.append(child);
    else if (typeof child !== "object") node.append(printable(child));
    else {
      for (const [key, value] of Object.entries(child)) {
        if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
        else if (value != null && value !== false) node.setAttribute(key, value === true ? "" : value);
      }
    }
  }
  return node;
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, children);
}

/** For a screen reader. */
function say(text) {
  document.getElementById("said").textContent = text;
}
