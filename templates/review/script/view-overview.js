// What to do next and what to read first; with a filter, all that matches it.

const SHOWN_FIRST = 5;

function overviewView({ q }) {
  if (q) return resultsView(q);
  const causes = causeGroups(data.open);
  const costly = data.edits.filter((edit) => edit.cost > 0);
  return [
    el("h2.unseen", "Overview"),
    nextSteps(),
    el("div.tiles", tiles()),
    el(
      "div.columns",
      firstFew("Conflicts to settle", data.conflicts, conflictRow, href("conflicts")),
      firstFew("Decisions to make", data.decisions, decisionRow, href("decisions")),
      firstFew("Causes of findings", causes, causeRow, href("findings")),
      firstFew("Changes that a sync dropped", data.dropped, (each) => droppedRow(each, false), href("conflicts")),
      firstFew("Costliest edits", costly, editRow, href("divergence")),
      card("Over the recorded syncs", trendPlot()),
    ),
  ];
}

function firstFew(title, items, row, to) {
  if (!items.length) return null;
  const all = el("a", { href: to }, `All ${number(items.length)}`, el("span.unseen", ` under ${title}`));
  return card(title, el("ul.list.brief", items.slice(0, SHOWN_FIRST).map(row)), all);
}

function nextSteps() {
  const [first, ...later] = data.standing.next;
  if (!first)
    return el("section.card.next", el("div", el("h3", "Next"), el("p", "Nothing waits, and the fork is verified.")));
  const steps = [first, ...later].map((step, at) =>
    el("div", el("h3", at ? "Then" : "Next"), offer(step.text, step.command)),
  );
  return [el("section.card.next", steps), data.blockers.map((each) => el("p.card.pad", prose(each)))];
}

function tiles() {
  const { behind, merge, conflicts, errors, decisions, verify } = data.standing;
  const tile = (value, tone, name, detail, to) =>
    el(
      to ? "a.tile" : "div.tile",
      { href: to },
      el(`strong.${tone}`, value),
      el("span", name),
      el("span.detail", detail),
    );
  const having = (items, key, ...values) => items.filter((each) => values.includes(each[key])).length;
  const outlooks = data.prs.map((pr) => pr.outlook).filter(Boolean);
  const lacking = having(data.prs, "disposition", "omitted", "partly-ported");
  const unexplained = having(data.files, "status", "unexplained-divergence");
  const settled = total(
    data.settled.filter((each) => each.sync.is_in_progress),
    (each) => each.blocks,
  );
  const ofPrs = behind
    ? tile(
        number(behind),
        "plain",
        behind === 1 ? "commit waits" : "commits wait",
        `${having(outlooks, "state", "clean")} can be picked cleanly`,
        href("prs"),
      )
    : tile(
        number(lacking),
        lacking ? "warn" : "good",
        "not wholly ported",
        `of ${count(data.prs.length, "pull request")}`,
        href("prs"),
      );
  return [
    merge
      ? tile(
          number(conflicts),
          conflicts ? "bad" : "good",
          conflicts === 1 ? "conflict left" : "conflicts left",
          `${settled} settled so far`,
          href("conflicts"),
        )
      : ofPrs,
    tile(
      number(errors),
      errors ? "bad" : "good",
      errors === 1 ? "error" : "errors",
      `and ${count(having(data.open, "severity", "warning"), "warning")}`,
      href("findings", { show: errors ? "error" : null }),
    ),
    tile(
      number(decisions),
      decisions ? "warn" : "good",
      decisions === 1 ? "decision" : "decisions",
      `${data.made_decisions.length} made earlier`,
      href("decisions"),
    ),
    tile(
      number(unexplained),
      "plain",
      unexplained === 1 ? "file differs" : "files differ",
      "with nothing to explain it",
      href("files", { status: "unexplained-divergence" }),
    ),
    tile(
      capital(verify.status),
      toneOf(verify.status),
      "verify",
      verify.why || (verify.run ? `on ${short(verify.run.commit)}` : "no run is recorded"),
    ),
  ];
}

function resultsView(q) {
  const found = [
    absentPrs(),
    listCard("Pull requests", filtered("prs"), prRow),
    listCard("Files", filtered("files"), fileRow),
    listCard("Findings", filtered("findings", data.open), findingRow),
    listCard("Open conflicts", filtered("conflicts"), conflictRow),
    listCard("Settled conflicts", filtered("settled"), settlementRow),
    listCard("Decisions", filtered("decisions"), decisionRow),
    listCard("Gaps", filtered("gaps"), gapRow),
    listCard("Patches", filtered("patches", data.patches?.patches ?? []), patchRow),
    listCard("Rules", filtered("rules"), ruleRow),
    listCard("Edits of the fork", filtered("edits"), editRow),
  ].filter(Boolean);
  if (!/^#?\d+$/.test(q.trim()) && filtered("prs").length) found.splice(2, 0, found.shift()); // a name is most often a file's
  return [
    heading(`Results for “${q}”`),
    found.length ? found : empty("Nothing matches. Try fewer words, or ", clearFilter(), "."),
  ];
}
