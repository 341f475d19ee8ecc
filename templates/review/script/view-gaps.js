// The gaps, and one gap with what waits on it.

const GAP_STATUSES = ["open", "partial", "carried", "native", "closed"];

function gapsView({ show }) {
  const all = [...filtered("gaps")].sort((a, b) => GAP_STATUSES.indexOf(a.status) - GAP_STATUSES.indexOf(b.status));
  const having = (name) => all.filter((gap) => !name || gap.status === name);
  const options = [[null, "All"], ...GAP_STATUSES.map((name) => [name, capital(name)])];
  return [
    heading("Gaps"),
    el("p.lead", "What upstream can do and the fork cannot. Only an open or partial gap blocks anything."),
    switcher(
      "Status",
      "show",
      options.map(([value, name]) => [value, name, having(value).length]),
    ),
    having(show).length ? el("div.card", list(having(show), gapRow)) : nothing("gap", "The ledger has none."),
  ];
}

const acceptedUnder = (gap) => data.findings.filter((each) => each.accepted?.gap === gap.id);

function gapRow(gap) {
  const sizes = {
    "pull request": index.prsWaitingOn(gap.id),
    file: gap.files,
    flag: gap.flags,
    "accepted finding": acceptedUnder(gap),
  };
  const things = Object.entries(sizes)
    .filter(([, items]) => items.length)
    .map(([noun, items]) => count(items.length, noun))
    .join(", ");
  const carried = gap.status === "carried" && gap.patches.length && `Provided by ${gap.patches.join(", ")}`;
  const detail = joined([
    gap.is_blocking && things && `Blocks ${things}`,
    carried,
    gap.parent && ["part of ", gapLink(gap.parent)],
  ]);
  const aside = [index.question(`gap:${gap.id}`) && badge("review", "needs a decision"), badge(gap.status)];
  return listRow({
    title: [muted(gap.id), " ", prose(gap.capability)],
    to: href("gap", { id: gap.id }),
    detail,
    aside,
  });
}

function gapView({ id }) {
  const gap = index.gap(id);
  if (!gap) return notHere("gap", id);
  const question = index.question(`gap:${id}`);
  const verb = gap.is_blocking ? "Blocks" : "Concerns";
  const code = (text) => el("code", text);
  const { by, date, reason, upstream } = gap.reviewed ?? {};
  const patches = (data.patches?.patches ?? []).filter(
    (each) => each.gaps.includes(gap.id) || gap.patches.some((name) => `/${each.path}`.endsWith(`/${name}`)),
  );
  const form = decisionForm({ kind: "gap", id: gap.id, choices: ["reviewed", ...GAP_STATUSES] });
  return [
    el("div.heading", heading(muted(gap.id), " ", prose(gap.capability)), badge(gap.status)),
    facts([
      ["Part of", gap.parent && gapLink(gap.parent)],
      ["Evidence", gap.evidence.map((each) => el("p", prose(each)))],
      [`${verb} flags`, links(gap.flags, code)],
      [`${verb} tests`, links(gap.tests, code)],
      [`${verb} paths`, links(gap.paths, code)],
      ["Pull requests that would close it", links(gap.engine_prs, webLink)],
      ["Watches for", links(gap.look_for, code)],
      [
        "Last reviewed",
        upstream && joined([by && `by ${by}`, date, ["up to ", code(short(upstream))], reason && prose(reason)]),
      ],
    ]),
    listCard(
      gap.is_blocking ? "Pull requests that wait on it" : "Pull requests that waited on it",
      index.prsWaitingOn(gap.id),
      prRow,
    ),
    listCard(
      "Its parts",
      data.gaps.filter((each) => each.parent === gap.id),
      gapRow,
    ),
    listCard("Patches that provide it", patches, patchRow),
    listCard(gap.is_blocking ? "Files that wait on it" : "Files that it concerns", gap.files, pathRow),
    listCard("Findings that come back when it closes", acceptedUnder(gap), findingRow),
    listCard(
      "Rules that point to it",
      data.rules.filter((rule) => rule.gap === gap.id),
      ruleRow,
    ),
    card(
      question ? "It needs a decision" : "To record a decision",
      el(
        "div.pad",
        question?.why.map((why) => el("p.detail", prose(why))),
        form,
      ),
    ),
    card("To edit it", el("div.pad", gapEditForm(gap))),
  ];
}

function gapEditForm(gap) {
  const lists = { flag: "a flag", test: "a test", path: "a path", evidence: "evidence" };
  const changes = Object.entries(lists).flatMap(([key, name]) =>
    ["add", "remove"].map((verb) => [`--${verb}-${key}`, `${capital(verb)} ${name}`]),
  );
  const [field, change] = selectField("Change", [["--title", "Reword it"], ...changes]);
  const [value, line] = [el("input", { type: "text" }), commandLine("")];
  const update = () => {
    value.placeholder = change.value === "--title" ? printable(gap.capability.replace(/\s+/g, " ").trim()) : "";
    const given = value.value.trim() || value.placeholder;
    refill(line.firstChild, syncbot("ledger", "edit", "gap", gap.id, `${change.value}=${given}`));
    line.hidden = !given;
  };
  update();
  return el(
    "div.form",
    { oninput: update },
    el("div.fields", field, el("label.grow", el("span", "Value"), value)),
    line,
  );
}
