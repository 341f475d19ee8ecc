// The parts that views are made of.

const TONES = {
  bad: ["error", "omitted", "missing", "conflict", "failed", "dropped"],
  warn: ["warning", "partly-ported", "unexplained-divergence", "open", "partial", "stale", "waiting-on-gap", "review"],
  good: ["ported", "passed", "closed", "native", "accepted", "natively-equivalent", "approved", "done"],
  info: ["accepted-divergence", "held", "carried", "new", "fork-only"],
};
const LIST_STEP = 100;

const toneOf = (name) => Object.keys(TONES).find((tone) => TONES[tone].includes(name)) ?? "plain";
const badge = (name, text = spaced(name)) => el(`span.badge.${toneOf(name)}`, text);
const empty = (...text) => el("p.empty", text);
const muted = (...text) => el("span.muted", text);
const heading = (...text) => el("h2", text);

function card(title, body, aside) {
  return el("section.card", el("div.card-head", el("h3", title), aside), body);
}

/** One entry of a list. The arrow keys move between the titles. */
function listRow({ mark, title, to, detail, aside }) {
  const name = to ? el("a.title", { href: to }, title) : el("span.title", title);
  const below = detail && el("div.detail", detail);
  return el("li.row", mark && el("div.mark", mark), el("div.body", name, below), aside && el("div.aside", aside));
}

/** Builds only the first rows, and a button for more. Back finds the list as long as it was left. */
function list(items, row, { first = LIST_STEP, tag = "ul.list" } = {}) {
  const [rows, more] = [el(tag), el("button.more", { type: "button" })];
  const [lengths, key] = [visit.lengths, visit.lists++];
  const grow = (length) => {
    fill(rows, items.slice(rows.children.length, length).map(row));
    const left = items.length - rows.children.length;
    more.hidden = !left;
    more.textContent = left > LIST_STEP ? `Show ${LIST_STEP} more of ${number(left)}` : `Show ${left} more`;
  };
  more.addEventListener("click", () => {
    const known = rows.children.length;
    grow((lengths[key] = known + LIST_STEP));
    focusOn(rows.children[known].querySelector("a") ?? rows.children[known]);
  });
  grow(lengths[key] ?? first);
  return [rows, more];
}

/** A card with a list, or nothing if that would be empty. */
function listCard(title, items, row, first = 10) {
  return items?.length > 0 && card([title, " ", counter(items.length)], list(items, row, { first }));
}

const counter = (value) => el("span.counter", number(value));

/** Pairs of a name and a value. Those without a value are left out. */
function facts(pairs) {
  const known = pairs.filter(([, value]) => (Array.isArray(value) ? value.length : value));
  return (
    known.length > 0 &&
    el(
      "dl.facts",
      known.map(([name, value]) => [el("dt", name), el("dd", value)]),
    )
  );
}

/** Links that set one key of the address. Each option is its value, its name, and perhaps a count. */
function switcher(label, key, options, current = address.params[key] ?? null, also = {}) {
  const shown = options.filter(([value, , size]) => size !== 0 || value === current);
  const links = shown.map(([value, name, size]) => {
    const to = href(address.view, { ...address.params, ...also, [key]: value });
    const state = { href: to, "aria-current": value === current && "true", "data-stay": `${key}=${value}` };
    return el("a", state, name, size != null && [" ", counter(size)]);
  });
  return el("div.switcher", { role: "group", "aria-label": label }, links);
}

/** Its content is built when it is first opened. */
function disclosure(name, summary, build, isOpen = false) {
  const node = el(name, { open: isOpen }, el("summary", summary));
  const load = async () => fill(node, [await build()]);
  if (isOpen) return load();
  node.addEventListener("toggle", load, { once: true });
  return node;
}

function lineCounts({ added, removed }) {
  return el(
    "span.lines",
    added && el("span.added", `+${number(added)}`),
    " ",
    removed && el("span.removed", `−${number(removed)}`),
  );
}

function focusOn(node, options) {
  if (!node.matches("a[href], button, input, select, summary, [tabindex]")) node.tabIndex = -1;
  node.focus(options);
}
