// Shows the view that the address names.

/** What Back needs of each step in the history. */
const visits = new Map();
let visit;
let lastRender = 0;

/** Each tab with its list, its count, and the views of single things that belong under it. */
function tabs() {
  const differing = () => filtered("files").filter((file) => differs(file)).length;
  return [
    { id: "overview", name: address.params.q ? "All results" : "Overview", view: overviewView },
    {
      id: "decisions",
      name: "Decisions",
      view: decisionsView,
      size: filtered("decisions").length,
      under: { rule: ruleView },
    },
    {
      id: "findings",
      name: "Findings",
      view: findingsView,
      size: filtered("findings", data.open).length,
      under: { cause: causeView },
    },
    { id: "files", name: "Files", view: filesView, size: filtered("files").length, under: { file: fileView } },
    { id: "prs", name: "Pull requests", view: prsView, size: filtered("prs").length, under: { pr: prView } },
    {
      id: "conflicts",
      name: "Conflicts",
      view: conflictsView,
      size: conflictCount(),
      under: { conflict: conflictView },
    },
    { id: "gaps", name: "Gaps", view: gapsView, size: filtered("gaps").length, under: { gap: gapView } },
    data.patches && {
      id: "patches",
      name: "Patches",
      view: patchesView,
      size: filtered("patches", data.patches.patches).length,
    },
    { id: "divergence", name: "Divergence", view: divergenceView, size: differing() },
  ].filter(Boolean);
}

function currentTab(all) {
  return all.find((tab) => tab.id === address.view || Object.hasOwn(tab.under ?? {}, address.view)) ?? all[0];
}

/** A step that the history already knows comes back as it was left. */
function beginVisit() {
  const known = visits.get(history.state);
  if (!known) history.replaceState(`${performance.timeOrigin}:${visits.size}`, "");
  visit = known ?? { lengths: {} };
  visit.lists = 0;
  visits.set(history.state, visit);
  return known;
}

async function render({ isTyping = false } = {}) {
  const [main, filter, turn] = [document.getElementById("view"), document.getElementById("filter"), ++lastRender];
  const stay = document.activeElement?.dataset.stay;
  if (visit && !isTyping) Object.assign(visit, { scroll: scrollY, link: document.activeElement?.getAttribute("href") });
  main.setAttribute("aria-busy", "true");
  address = readAddress();
  const [known, all] = [beginVisit(), tabs()];
  const tab = currentTab(all);
  const content = await built(tab.id === address.view || !tab.under ? tab.view : tab.under[address.view]);
  if (turn !== lastRender) return;
  refill(
    document.getElementById("tabs"),
    all.map((each) => tabLink(each, each === tab)),
  );
  refill(main, content);
  document.title = `${main.querySelector("h2")?.textContent ?? tab.name} · ${data.standing.fork}`;
  if (isTyping)
    say(
      all
        .filter((each) => each.size)
        .map((each) => `${each.name} ${each.size}`)
        .join(", ") || "Nothing matches",
    );
  else {
    filter.value = address.params.q ?? "";
    arrive(main, known, stay, turn === 1);
  }
  main.setAttribute("aria-busy", "false");
}

/** A view that fails must not leave the one before it standing under its address. */
async function built(view) {
  try {
    return await view(address.params);
  } catch (error) {
    console.error(error);
    return [
      heading("This view failed"),
      empty(`The file may be cut off. If it is whole, this is a fault in syncbot: ${error}`),
    ];
  }
}

function tabLink(tab, isCurrent) {
  const state = { href: href(tab.id), "aria-current": isCurrent && "page" };
  return el("a", state, tab.name, tab.size != null && [" ", counter(tab.size)]);
}

/** Puts the scroll position and the focus where the reader expects them. */
function arrive(main, known, stay, isFirst) {
  const find = (key, value) => [...main.querySelectorAll(`[${key}]`)].find((each) => each.getAttribute(key) === value);
  const target = main.querySelector(".line.target") ?? main.querySelector(".target");
  const switched = !known && find("data-stay", stay);
  const focus =
    (known && find("href", known.link)) || switched || target?.closest(".rows") || target || (!isFirst && main);
  if (focus) focusOn(focus, { preventScroll: true });
  if (known?.scroll != null) scrollTo(0, known.scroll);
  else if (target) target.scrollIntoView({ block: target.matches(".line") ? "center" : "start" });
  else if (!switched) scrollTo(0, 0);
}

/** The first letter is a step in the history, and later ones replace it. */
function onFilter({ target: { value } }) {
  const view = currentTab(tabs()).id;
  const isSameList = view === address.view;
  const to = href(view, { ...(isSameList && address.params), q: value, id: null, open: null });
  history[isSameList && address.params.q && value ? "replaceState" : "pushState"](null, "", to);
  render({ isTyping: true });
}

async function start() {
  data = await unpack("content");
  buildIndex();
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => render());
  addEventListener("keydown", onKey);
  const filter = document.getElementById("filter");
  const typedEarly = filter.value;
  filter.addEventListener("input", onFilter);
  document.getElementById("skip").addEventListener("click", () => document.getElementById("view").focus());
  await render();
  if (typedEarly && document.activeElement === filter)
    onFilter({ target: Object.assign(filter, { value: typedEarly }) });
  performance.mark("usable");
}
