// What needs a decision, what was decided, and one rule.

const DECISION_KINDS = { pr: "pull request", patch: "upstream's patch" };
const USUAL_REASONS = {
  ported: "It was ported by hand.",
  "partly-ported": "The rest is left out on purpose.",
  "natively-equivalent": "The fork gets the same effect in its own way.",
  omitted: "It is left out on purpose.",
  excluded: "The fork does not want it.",
  "waiting-on-gap": "It needs what the gap lacks.",
  reviewed: "It was looked at again, and stands as it is.",
  "not-needed": "The fork does not need it.",
};

const kindName = (kind) => DECISION_KINDS[kind] ?? kind;
const decisionKey = (each) => `${each.kind}:${each.id}`;

function decisionsView({ show, id }) {
  const all = filtered("decisions");
  const shown = all.filter((each) => !show || each.kind === show);
  const made = filtered("made_decisions");
  const kinds = [...groupBy(all, (each) => each.kind)].map(([kind, items]) => [
    kind,
    capital(kindName(kind)),
    items.length,
  ]);
  const at = shown.findIndex((each) => printable(decisionKey(each)) === id);
  const open = () =>
    list(shown, (each, number) => decisionCard(each, number === at), { first: Math.max(30, at + 1), tag: "div.cards" });
  return [
    heading("Decisions"),
    el(
      "p.lead",
      "Choose, give your reason, and paste the command into a shell in the fork. The page itself changes nothing.",
    ),
    switcher(
      "Kind",
      "show",
      [[null, "Open", all.length], ...kinds, ["made", "Made earlier", made.length]],
      show ?? null,
      { id: null },
    ),
    show === "made"
      ? el("div.card", list(made, madeRow))
      : shown.length
        ? open()
        : nothing("decision", "Nothing needs a decision."),
  ];
}

function filesOfDecision({ kind, id }) {
  if (kind === "rule") return index.rule(id)?.holds ?? [];
  if (kind === "overlay") return data.overlays[id] ?? [];
  if (kind === "gap") return index.gap(id)?.files ?? [];
  if (kind === "approval") return [data.approvals.find((each) => each.id === id).place.replace(/:\d+(-\d+)?$/, "")];
  if (kind === "pr")
    return (index.pr(id)?.changes ?? [])
      .filter((change) => isLacking(index.pr(id), change))
      .map((change) => change.path);
  return [index.fileByUpstream(id)?.path ?? id];
}

/** Where the page shows the thing that a decision is about. */
function subjectHref({ kind, id }) {
  if (kind === "pr") return href("pr", { id: id.replace(/^#/, "").slice(0, 9) });
  if (kind === "gap" || kind === "rule") return href(kind, { id });
  return (index.file(id) ?? index.fileByUpstream(id)) && fileHref(id);
}

/** A pull request's own view has the lines that the terminal quotes, and the command that prints them. */
function reasonsToDecide({ kind, id, why }) {
  const pr = kind === "pr" && index.pr(id);
  if (!pr) return why;
  return why.filter((each) => !each.includes("syncbot ledger diff")).map((each) => each.replace(/: `.*/s, ""));
}

function decisionRow(each) {
  const to = href("decisions", { id: decisionKey(each) });
  return listRow({
    title: [muted(each.id), " ", prose(each.title)],
    to,
    detail: prose(reasonsToDecide(each)[0]),
    aside: badge("plain", kindName(each.kind)),
  });
}

function decisionCard(each, isChosen) {
  const [to, files, pr] = [subjectHref(each), filesOfDecision(each), each.kind === "pr" && index.pr(each.id)];
  const row = pr ? (path) => listRow({ title: el("span.path", path), to: prHref(pr, { path }) }) : pathRow;
  const [before, isTitled] = [index.made(decisionKey(each)), ["pr", "gap"].includes(each.kind)];
  const body = el(
    "div.pad",
    !isTitled && el("p", prose(each.title)),
    reasonsToDecide(each).map((why) => el("p.detail", prose(why))),
    before && el("p.detail", `Last decided by ${before.who}: `, prose(before.reason)),
    files.length &&
      disclosure("details", `${count(files.length, "file")}${each.kind === "rule" ? " that it holds" : ""}`, () =>
        list(files, row),
      ),
    decisionForm(each),
  );
  const name = isTitled ? [muted(each.id), " ", each.title] : each.id;
  const node = card(to ? el("a.title", { href: to }, name) : name, body, badge("plain", kindName(each.kind)));
  node.classList.toggle("target", isChosen);
  return node;
}

function decisionForm({ kind, id, title, choices }) {
  const pr = kind === "pr" && index.pr(id);
  return commandForm({
    choices: choices.map((name) => [name, capital(spaced(name))]),
    chosen: pr && (pr.disposition === "waiting" ? "excluded" : pr.disposition),
    chosenGap: pr && gapsOfPr(pr)[0],
    words: (choice) => ["ledger", "decide", `${kind}:${pr ? prName(pr) : id.replace(/^#/, "")}`, choice],
    reason: (choice) => USUAL_REASONS[choice] ?? (choice === "accepted" ? title : `It is ${spaced(choice)}.`),
    gap: (choice) => (choice === "waiting-on-gap" ? "needed" : null),
  });
}

function madeRow(each) {
  const detail = joined([
    `${capital(kindName(each.kind))}, decided by ${each.who}`,
    each.date,
    each.reason && prose(each.reason),
  ]);
  return listRow({ title: each.id, to: subjectHref(each), detail, aside: badge(each.choice) });
}

function ruleRow(rule) {
  return listRow({
    title: rule.id,
    to: href("rule", { id: rule.id }),
    detail: prose(rule.reason),
    aside: badge("plain", rule.kind),
  });
}

function ruleView({ id }) {
  const rule = index.rule(id);
  if (!rule) return notHere("rule", id);
  const [made, question] = [index.made(`rule:${id}`), index.question(`rule:${id}`)];
  return [
    el("div.heading", heading(muted("Rule"), " ", rule.id), badge("plain", rule.kind)),
    facts([
      ["Reason", prose(rule.reason)],
      ["Written at", el("span.path", rule.written_at)],
      ["Gap", rule.gap && gapLink(rule.gap)],
      ["Signed off", made && joined([`by ${made.who}`, made.date, prose(made.reason)])],
    ]),
    question &&
      card(
        "It needs a decision",
        el(
          "div.pad",
          question.why.map((why) => el("p.detail", prose(why))),
          decisionForm(question),
        ),
      ),
    listCard("Files that it holds", rule.holds, pathRow, 30),
    listCard(
      "Files that it translates",
      data.files.filter((file) => file.rules.includes(rule.id)),
      fileRow,
      30,
    ),
  ];
}
