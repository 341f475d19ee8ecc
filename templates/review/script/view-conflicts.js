// The conflicts that are open, how the others were settled, and one conflict with its three sides.

const ANSWERERS = ["person", "program", "remembered"];
const CONFLICT_SHAPES = {
  "both-changed": "both sides changed it",
  "both-added": "both sides added it",
  "fork-removed": "the fork removed what upstream changed",
  "upstream-removed": "upstream removed what the fork changed",
};

/** For the tab: during a merge the open ones, and otherwise the settled ones. */
function conflictCount() {
  return data.standing.merge ? filtered("conflicts").length : total(filtered("settled"), (each) => each.blocks);
}

function conflictsView() {
  const [settled, dropped] = ["settled", "dropped"].map((kind) => groupBy(filtered(kind), (each) => each.sync));
  const syncs = data.syncs.filter((sync) => settled.has(sync) || dropped.has(sync));
  const open = listCard("Open", filtered("conflicts"), conflictRow, LIST_STEP);
  const notices = listCard("What the rules dropped, or ask you to review", filtered("notices"), noticeRow);
  const past = (sync) => {
    const having = (isJudged) => settled.get(sync)?.filter((each) => each.isJudged === isJudged);
    const byHand = (title, items) =>
      items?.length > 0 &&
      card([title, " ", counter(total(items, (each) => each.blocks))], list(items, settlementRow, { first: 10 }));
    return el(
      "div",
      el("h3.part", sync.title, sync.date && muted(` · ${sync.date}`)),
      byHand("By judgement", having(true)),
      listCard("Changes that the result is without", dropped.get(sync), (each) => droppedRow(each, true)),
      byHand("By resolvers", having(false)),
    );
  };
  return [
    heading("Conflicts"),
    data.blockers.map((each) => el("p.card.pad", prose(each))),
    open,
    data.ranking.waiting_conflicts > 0 &&
      el(
        "div.card.pad",
        offer(
          `A merge of what waits would leave ${count(data.ranking.waiting_conflicts, "conflict")} for a person. To list them:`,
          syncbot("merge", "--dry-run"),
        ),
      ),
    syncs.length > 0 && list(syncs, past, { first: 5, tag: "div.cards" }),
    notices,
    !open && !syncs.length && !notices && nothing("conflict", "No conflict is open, and no recorded sync had one."),
  ];
}

const conflictHref = (each) => href("conflict", { id: each.id });

function conflictDetail(each) {
  const from = each.upstream_commits.length && ["from ", links(each.upstream_commits, (it) => prLink(it.label))];
  return joined([CONFLICT_SHAPES[each.shape], each.where && ["in ", el("code", each.where)], from]);
}

function conflictRow(each) {
  const aside = [
    each.suggestion !== null && badge("new", "has a suggestion"),
    each.kind !== "content" && badge(each.kind),
  ];
  return listRow({
    title: el("span.path", place(each.path, each.line)),
    to: conflictHref(each),
    detail: conflictDetail(each),
    aside,
  });
}

function conflictNote(each) {
  return el(
    "div.note.bad",
    el(
      "p",
      badge("conflict"),
      " ",
      conflictDetail(each),
      " · ",
      el("a", { href: conflictHref(each) }, "Compare the sides, and settle it"),
    ),
  );
}

const pathTitle = (path, line) => ({
  title: el("span.path", place(path, line)),
  to: index.file(path) && fileHref(path, { line }),
});

function settlementRow(each) {
  const places = each.places.length && ["in ", links(each.places, (name) => el("code", name))];
  const who = ANSWERERS.includes(each.by) ? (each.who ?? each.by) : `resolver: ${each.by}`;
  return listRow({
    ...pathTitle(each.path),
    detail: joined([prose(each.reason), places]),
    aside: [muted(count(each.blocks, "conflict")), badge("plain", who)],
  });
}

function droppedRow(each, withLines) {
  const side = each.side === "fork" ? "the fork" : "upstream";
  const lost = each.count ? `${count(each.count, "line")} of ${side}` : `What ${side} did to the whole file`;
  const article = /^(person|program)/.test(each.by) ? "a" : each.by.startsWith("rule ") ? "the" : "the resolver";
  const what = `${lost}, dropped by ${article} ${each.by}: `;
  const rest = each.count > each.lines.length ? `\n… and ${each.count - each.lines.length} more` : "";
  const lines =
    withLines && each.lines.length && disclosure("details", "The lines", () => el("pre", each.lines.join("\n") + rest));
  return listRow({ ...pathTitle(each.path), detail: [what, prose(each.reason), lines] });
}

function noticeRow(each) {
  const parts = [
    each.text && el("code", each.text),
    prose(each.reason),
    each.rule && ["rule ", ruleLink(each.rule)],
    each.gap && ["gap ", gapLink(each.gap)],
  ];
  return listRow({
    mark: badge(each.action),
    ...pathTitle(each.path, each.line),
    detail: joined([...parts, each.detail]),
  });
}

async function conflictView({ id }) {
  const each = index.conflict(id);
  if (!each) return notHere("open conflict", id);
  const shelf = await openShelf(each.shelf);
  const show = (label, ...columns) => comparison({ shelf, label, columns, isWhole: each.line !== null });
  const base = each.shape === "both-added" ? null : each.base;
  const sides = show(
    "The sides of the conflict",
    { side: "ours", title: "The fork (ours)", version: each.ours, asLeft: base === null ? "old" : "new" },
    { side: "base", title: "Before either changed it", version: base, asRight: "old" },
    { side: "theirs", title: "Upstream, translated (theirs)", version: each.theirs },
  );
  const original = () =>
    show(
      "Upstream's own text",
      { side: "before", title: "Before", version: each.upstream[0] },
      { side: "after", title: "After", version: each.upstream[1] },
    );
  const at = data.conflicts.indexOf(each);
  const neighbour = (other, name) => other && el("a", { href: conflictHref(other), "data-stay": name }, name);
  const elsewhere = (it) => it.path !== each.path && [" in ", fileLink(it.path)];
  const errors = (side) =>
    (each.errors[side] ?? []).map((it) => el("p", badge("error"), elsewhere(it), " ", prose(it.message)));
  return [
    el(
      "div.heading",
      heading(el("span.path", place(each.path, each.line))),
      badge("conflict", `conflict ${at + 1} of ${data.conflicts.length}`),
      el("div.switcher", neighbour(data.conflicts[at - 1], "Previous"), neighbour(data.conflicts[at + 1], "Next")),
    ),
    facts([
      [
        "What happened",
        joined([
          capital(CONFLICT_SHAPES[each.shape]),
          each.where && ["in ", el("code", each.where)],
          each.message && prose(each.message),
        ]),
      ],
      ["In its file", fileLink(each.path, each.line)],
      ["Upstream", each.upstream_commits.map((it) => el("p", prLink(it.label), ` ${it.title}`))],
      ["Builds on", links(each.builds_on, prLink)],
      ["The fork", each.fork_commits.map((it) => el("p", it))],
      ["Moved to", each.moved_to && fileLink(each.moved_to)],
      ["Ledger", each.ledger],
      ["Translated by", links([...new Set(each.rules.map((it) => it.rule))], ruleLink)],
      ["If you take ours", errors("ours")],
      ["If you take theirs", errors("theirs")],
    ]),
    sides && el("div.card", sides),
    each.suggestion !== null &&
      el(
        "div.card",
        show("The suggestion", {
          side: "suggestion",
          title: "A suggestion, which nothing proves right",
          version: each.suggestion,
        }),
      ),
    each.rules.length && disclosure("details.card.changed", "As upstream wrote it", original),
    card("To settle it", el("div.pad", resolveForm(each))),
  ];
}

function resolveForm(each) {
  const reasons = {
    ours: "The fork's side stays.",
    theirs: "Upstream's side is taken.",
    both: "Both sides are needed.",
    suggestion: "The suggestion joins both sides.",
  };
  const isOffered = (name) =>
    name === "both" ? each.line !== null : name !== "suggestion" || each.suggestion !== null;
  return commandForm({
    choices: Object.keys(reasons)
      .filter(isOffered)
      .map((name) => [name, `Take ${name === "suggestion" ? "the " : ""}${name}`]),
    words: (choice) => ["resolve", each.id, "--take", choice],
    reason: (choice) => reasons[choice],
  });
}
