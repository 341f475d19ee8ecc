// Findings by cause, one cause with the commands that settle it, and a finding at its line.

const SEVERITIES = ["error", "warning", "note"];
const SHOWN_OF_A_CAUSE = 3;

function findingsView({ show }) {
  const all = filtered("findings");
  const having = (name) =>
    all.filter((each) =>
      each.accepted ? name === "accepted" : !name || name === each.severity || (name === "new" && each.is_new),
    );
  const options = [
    [null, "Open"],
    ["new", "New in this sync"],
    ...SEVERITIES.map((name) => [name, `${capital(name)}s`]),
    ["accepted", "Accepted"],
  ];
  const groups = causeGroups(having(show));
  return [
    heading("Findings"),
    el(
      "p.lead",
      `${count(having(show).length, "finding")} with ${count(groups.length, "cause")}. One decision settles all findings of a cause.`,
    ),
    switcher(
      "Severity",
      "show",
      options.map(([value, name]) => [value, name, having(value).length]),
    ),
    groups.length ? list(groups, causeCard, { first: 40, tag: "div.cards" }) : nothing("finding", "There are none."),
  ];
}

/** The most severe first, and of those the largest. */
function causeGroups(findings) {
  const rank = (group) => SEVERITIES.indexOf(group[0].severity);
  return [...groupBy(findings, (each) => each.cause).values()].sort((a, b) => rank(a) - rank(b) || b.length - a.length);
}

function causeTitle([{ cause, origin, check, subject, path }]) {
  if (origin && /^(pr|commit):/.test(cause)) return `Upstream ${originLabel(origin)}: ${origin.title}`;
  const about = check === "conflict-marker" ? path : cause.replace(/^[^:]*:?/, "");
  return [capital(spaced(check)), about && [": ", el("code", cause.startsWith(check) ? about : subject || path)]];
}

const originLabel = (origin) => (origin.pr ? `#${origin.pr}` : short(origin.commit));
const causeHref = (finding) => href("cause", { id: finding.cause });
const findingHref = (each) =>
  fileHref(each.path, { line: each.line, side: each.side === "fork" ? null : each.side, finding: each.id });
const severityBadge = (each) => badge(each.accepted ? "accepted" : each.severity);
const extent = (group) =>
  `${count(group.length, "finding")} in ${count(new Set(group.map((each) => each.path)).size, "file")}`;

function causeRow(group) {
  return listRow({
    mark: severityBadge(group[0]),
    title: causeTitle(group),
    to: causeHref(group[0]),
    detail: extent(group),
  });
}

function causeCard(group) {
  const settle =
    !group[0].accepted &&
    group.some((each) => each.can_be_accepted) &&
    el("a", { href: causeHref(group[0]) }, "Settle");
  return card(causeTitle(group), causeList(group, SHOWN_OF_A_CAUSE), muted(joined([extent(group), settle])));
}

/** A message that all of them have is given once. */
function causeList(group, first) {
  const isShared = group.length > 1 && group.every((each) => each.message === group[0].message && !each.accepted);
  const row = (each) => (isShared ? listRow(findingPlace(each)) : findingRow(each));
  return [isShared && el("p.remark.message", prose(group[0].message)), list(group, row, { first })];
}

function findingPlace(each) {
  const title = el("span.path", place(each.path, each.line));
  return {
    mark: severityBadge(each),
    title,
    to: findingHref(each),
    aside: [each.is_new && badge("new"), muted(each.check)],
  };
}

function findingRow(each) {
  return listRow({ ...findingPlace(each), detail: [el("p.message", prose(each.message)), acceptance(each)] });
}

function acceptance({ accepted }) {
  return (
    accepted &&
    el(
      "p.detail",
      `Accepted by ${accepted.who}`,
      accepted.gap && [" until ", gapLink(accepted.gap), " closes"],
      ": ",
      prose(accepted.reason),
    )
  );
}

function causeView({ id }) {
  const group = index.findingsOf(id);
  if (!group.length) return notHere("open finding with this cause", id);
  const checks = [...new Set(group.map((each) => each.check))];
  const origins = [...new Set(group.filter((each) => each.origin).map((each) => originLabel(each.origin)))];
  const acceptable = group.filter((each) => each.can_be_accepted);
  const form = acceptable.length && acceptForm(["--cause", group[0].cause]);
  return [
    heading(causeTitle(group)),
    facts([...checks.map((check) => [check, prose(data.meanings[check])]), ["From upstream", links(origins, prLink)]]),
    (form || fixOffer(group)) &&
      card(
        "To settle them",
        el(
          "div.pad",
          fixOffer(group),
          form && [el("p", `Keep ${count(acceptable.length, "finding")} on purpose:`), form],
        ),
      ),
    card(extent(group), causeList(group, LIST_STEP)),
  ];
}

function acceptForm(selection) {
  return commandForm({
    words: () => ["audit", "accept", ...selection],
    reason: () => "It is so on purpose.",
    gap: () => "optional",
  });
}

function fixOffer(findings) {
  const paths = [
    ...new Set(findings.filter((each) => each.replacement !== null).map((each) => pathArgument(each.path))),
  ];
  return (
    paths.length > 0 &&
    offer(
      `Apply every certain fix in ${paths.length > 1 ? "these files" : "this file"}:`,
      syncbot("audit", "whole-tree", paths, "--fix"),
    )
  );
}

/** A finding as it stands in a comparison. */
function findingNote(each, isChosen) {
  const others = each.accepted ? 0 : index.findingsOf(each.cause).length - 1;
  const selection = [
    pathArgument(place(each.path, each.reported)),
    "--check",
    each.check,
    each.subject && `--subject=${each.subject}`,
  ];
  const settle = () => [
    fixOffer([each]),
    each.can_be_accepted && [el("p", "Keep it on purpose:"), acceptForm(selection)],
  ];
  return el(
    `div.note.${each.accepted ? "good" : toneOf(each.severity)}${isChosen ? ".target" : ""}`,
    { "data-finding": each.id },
    el("p.message", severityBadge(each), each.is_new && [" ", badge("new")], " ", prose(each.message)),
    el(
      "p.detail",
      joined([
        el("span", { title: data.meanings[each.check] }, each.check),
        each.why_no_line && el("span.no-line", `No line: ${each.why_no_line}`),
        each.more_lines.length && `also ${each.more_lines.length > 1 ? "lines" : "line"} ${each.more_lines.join(", ")}`,
        each.inherited && "upstream has the same fault",
        each.origin && ["from ", prLink(originLabel(each.origin)), ` ${each.origin.title}`],
        others > 0 && el("a", { href: causeHref(each) }, `${others} more with this cause`),
      ]),
    ),
    acceptance(each),
    each.upstream_text &&
      !each.message.includes(each.upstream_text.trim()) &&
      disclosure("details", "What the mirror has", () => el("pre", each.upstream_text)),
    (each.can_be_accepted || (!each.accepted && each.replacement !== null)) &&
      disclosure("details", "Settle it", settle),
  );
}

function notHere(what, name) {
  return [
    heading("Not on this page"),
    empty(
      `It has no ${what}: `,
      el("code", name),
      ". ",
      el("a", { href: href("overview", { q: name }) }, "Search for it"),
      ".",
    ),
  ];
}
