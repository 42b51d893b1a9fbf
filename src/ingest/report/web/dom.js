// Building the page. Every string goes in as a text node, never as markup.

const byId = (id) => document.getElementById(id);

// Characters that show as nothing, or that reorder their neighbours.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const HIDDEN = /([\0-\x1f\x7f-\x9f\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff])/;

function escapeFor(character) {
  const digits = character.charCodeAt(0).toString(16);
  const named = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
  return named ?? (character < "\x80" ? `\\x${digits.padStart(2, "0")}` : `\\u${digits.padStart(4, "0")}`);
}

const visibleText = (text) => text.replace(new RegExp(HIDDEN, "g"), escapeFor);

// Escapes are marked, to tell them from a name that really holds a backslash.
function textNodes(text, kept = "") {
  return text.split(HIDDEN).map((part, index) => {
    if (index % 2 === 0 || kept.includes(part)) return new Text(part);
    return element("span.escape", escapeFor(part));
  });
}

// Children are nodes, strings and arrays of them. Whatever is false, null or undefined is left out.
function nodes(children) {
  return children.flat(Infinity).flatMap((child) => {
    if (typeof child !== "string") return child instanceof Node ? [child] : [];
    return HIDDEN.test(child) ? textNodes(child) : [new Text(child)];
  });
}

// element("td.number.dim", "12")
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length > 0) made.className = classes.join(" ");
  made.append(...nodes(children));
  return made;
}

function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

// Replaces the children only if they differ, so that a live page keeps its selection, and then keeps the focus.
function fill(container, ...children) {
  const made = nodes(children);
  const old = container.childNodes;
  if (made.length === old.length && made.every((node, index) => node.isEqualNode(old[index]))) return;
  const focused = container.contains(document.activeElement) && document.activeElement.dataset.go;
  container.replaceChildren(...made);
  if (focused) [...container.querySelectorAll("a")].find((each) => each.dataset.go === focused)?.focus();
}

const present = (values) => Object.entries(values).filter(([, value]) => value !== null);
const fragment = (view) => `#${new URLSearchParams(present(view))}`;

// Following it changes these parts of the view, and then shows the section.
function link(changes, label, section) {
  const made = element("a", label);
  made.href = fragment(changes);
  made.dataset.go = JSON.stringify(changes);
  if (section) made.dataset.section = section;
  return made;
}

const fileLink = (file, pipeline = file.pipeline) => link({ file: file.hash, in: pipeline }, element("bdi", file.name));

function copyable(text) {
  return element("div.code", element("pre", textNodes(text, "\n\r\t")), element("button.copy", "Copy"));
}

async function copyFrom(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Without HTTPS there is no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// Wraps an asynchronous `fetch` and its `show`, so that a slow answer never replaces a later one.
function latestOnly(fetch, show) {
  let latest = 0;
  return async (...given) => {
    const mine = ++latest;
    const answer = await fetch(...given);
    if (mine === latest) show(answer, ...given);
  };
}
