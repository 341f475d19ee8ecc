// Upstream's pull requests, and one of them with its change.

const OUTLOOKS = {
  clean: "can be picked cleanly",
  present: "already in the fork",
  "kept-out": "the rules keep all of it out",
  excluded: "excluded",
};
const FILES_OPENED = 8;

function prsView({ show }) {
  const all = filtered("prs");
  const having = (name) => all.filter((pr) => !name || (name === "to-port" ? pr.todo : pr.disposition === name));
  const names = ["omitted", "partly-ported", "to-port", "waiting", ...data.dispositions];
  const options = [
    [null, "All"],
    ...[...new Set(names)].map((name) => [name, name === "to-port" ? "To port by hand" : capital(spaced(name))]),
  ];
  const absent = absentPrs();
  return [
    heading("Pull requests"),
    el(
      "p.lead",
      "Those of ",
      el("code", data.span.map(short).join("..")),
      ", those that wait, and those with a decision. Oldest first.",
    ),
    switcher(
      "Disposition",
      "show",
      options.map(([value, name]) => [value, name, having(value).length]),
    ),
    absent,
    having(show).length
      ? el("div.card", list(having(show), prRow))
      : !absent && nothing("pull request", "There are none."),
  ];
}

function outlook(pr) {
  const { state, needs, conflicts, gap } = pr.outlook;
  if (state === "waiting-on-gap") return ["waits on ", gapLink(gap)];
  const meets = conflicts.length && `meets the fork's edits in ${count(conflicts.length, "file")}`;
  return OUTLOOKS[state] ?? joined([needs.length && ["needs ", links(needs, prLink)], meets], "; ");
}

/** Until its conflicts are settled, the audit sees only the fork's side of them. */
const isUnsettled = (pr) => !pr.decision && Boolean(pr.audit?.files.some((each) => each.in_conflict));
const UNSETTLED = "settle its conflicts first; until then it counts as lacking";

function prSummary(pr) {
  if (isUnsettled(pr)) return UNSETTLED;
  if (pr.decision) return [`decided by ${pr.decision.decided_by}: `, prose(pr.decision.reason)];
  return pr.outlook ? outlook(pr) : prose(pr.audit?.summary ?? "a rule kept a part of it out");
}

function prMarks(pr) {
  const conflicts = index.conflictsFrom(pr.label).length;
  return [
    conflicts && badge("conflict", count(conflicts, "conflict")),
    pr.todo && badge("review", "to port by hand"),
    !isUnsettled(pr) && badge(pr.disposition),
  ];
}

function prRow(pr) {
  return listRow({
    title: [muted(pr.label), " ", pr.title],
    to: prHref(pr),
    detail: joined([pr.date, prSummary(pr)]),
    aside: prMarks(pr),
  });
}

/** Says why a pull request that is asked for by its number or id is not listed. */
function absentPrs(name = address.params.q?.trim() ?? "") {
  const label = /^#?\d+$/.test(name) ? `#${name.replace("#", "")}` : name;
  if (!/^(#\d+|[0-9a-f]{7,})$/.test(label) || index.pr(label)) return null;
  const found = data.other_prs.find(([each, commit]) => each === label || commit.startsWith(label.slice(0, 12)));
  if (!found) {
    const tip = `${data.standing.upstream}'s branch had no pull request ${label} when this page was made. It may be unmerged, or newer than `;
    return name.startsWith("#") && el("p.card.pad", tip, el("code", short(data.standing.tip)), ".");
  }
  const why = [
    "It lies outside the range of this page, ",
    el("code", data.span.map(short).join("..")),
    ", and the fork has passed or picked it. For a page that judges it:",
  ];
  return card(`${found[0]} ${found[2]}`, el("div.pad", offer(why, syncbot("report", "page", found[1], "--last", "1"))));
}

async function prView({ id = "", path, mode = "mirror", line, side }) {
  const pr = index.pr(id);
  if (!pr) return absentPrs(id) ? [heading("Not on this page"), absentPrs(id)] : notHere("pull request", id);
  const url =
    data.upstream_url && `${data.upstream_url.replace(/\/$/, "")}/${pr.pr ? `pull/${pr.pr}` : `commit/${pr.commit}`}`;
  const modes = [
    ["mirror", "Translated"],
    ["upstream", "As upstream wrote it"],
    ["fork", "Beside the fork"],
  ];
  const changes = [...(pr.changes ?? [])].sort((a, b) => isLacking(pr, b) - isLacking(pr, a));
  const files = changes.map((change, at) => {
    const isChosen = printable(change.path) === path;
    const isOpen = isChosen || (at < FILES_OPENED && change.added + change.removed < 400);
    return changedFile(pr, change, mode, isOpen, isChosen, isChosen && line && { side, line: Number(line) });
  });
  return [
    el("div.heading", heading(muted(pr.label), " ", pr.title), prMarks(pr)),
    facts([
      ["Commit", joined([webLink(url, el("code", short(pr.commit))), pr.author, pr.date])],
      ["In the fork", prSummary(pr)],
      ["Meets edits in", links(pr.outlook?.conflicts ?? [], fileLink)],
      ["Gaps", links(gapsOfPr(pr), gapLink)],
      [
        "Message",
        pr.body && disclosure("details", count(pr.body.split("\n").length, "line"), () => el("pre", pr.body)),
      ],
    ]),
    prOffers(pr),
    listCard("Open conflicts", index.conflictsFrom(pr.label), conflictRow, 5),
    listCard("Findings that come from it", index.findingsFrom(pr.commit), findingRow, 3),
    pr.changes
      ? el(
          "div.toolbar",
          el("h3", `Its change to ${count(changes.length, "file")}`),
          switcher("Versions", "mode", modes, mode, { line: null, side: null }),
        )
      : el(
          "div.card.pad",
          offer("This page has no room for its change. To read that:", syncbot("ledger", "diff", prName(pr))),
        ),
    await Promise.all(files),
  ];
}

function prOffers(pr) {
  const canPick = pr.outlook && ["clean", "needs", "conflicts"].includes(pr.outlook.state) && !data.standing.merge;
  const pick = canPick && offer("Take it now, ahead of a sync:", syncbot("pick", prName(pr)));
  const patch = pr.todo && offer("What is left to port, as a patch:", syncbot("ledger", "diff", prName(pr), "--todo"));
  const form = () => decisionForm({ kind: "pr", id: pr.label, choices: data.dispositions });
  const isAsked = index.question(`pr:${pr.label}`);
  return el(
    "div.card.pad",
    pick,
    patch,
    isAsked ? [el("p", "It needs a decision:"), form()] : disclosure("details", "Record a decision", form),
  );
}

const evidenceOf = (pr, change) => pr.audit?.files.find((each) => each.upstream_path === change.upstream_path);
const heldOf = (pr, change) => pr.todo?.files.find((each) => each.upstream_path === change.upstream_path);
const isLacking = (pr, change) =>
  ["omitted", "partly-ported"].includes(evidenceOf(pr, change)?.disposition) || Boolean(heldOf(pr, change));

function changedFile(pr, change, mode, isOpen, isChosen, target) {
  const [evidence, held] = [evidenceOf(pr, change), heldOf(pr, change)];
  const isDecided = pr.decision && evidence?.disposition === "waiting";
  const summary = [
    el("span.path", change.path),
    el("span.aside", lineCounts(change), evidence && badge((isDecided ? pr.decision : evidence).disposition)),
  ];
  const rule = held?.rule ?? evidence?.rule;
  const told = [
    evidence?.disposition !== "waiting" && evidence?.detail && prose(evidence.detail),
    rule && ["rule ", ruleLink(rule)],
    evidence?.superseded_by.length && ["superseded by ", links(evidence.superseded_by, prLink)],
    change.renamed_from && `renamed from ${change.renamed_from}`,
    change.remark,
    index.file(change.path) && el("a", { href: fileHref(change.path) }, "The file today"),
  ];
  const build = async () => {
    const shelf = await openShelf(change.shelf);
    const notes = isLacking(pr, change)
      ? ((held ?? evidence).missing ?? []).map((each) => lackNote(shelf, change, each))
      : [];
    return [
      told.some(Boolean) && el("p.remark", joined(told)),
      comparison({
        shelf,
        label: `What ${pr.label} changed in ${change.path}`,
        columns: changeColumns(pr, change, mode),
        notes: mode === "upstream" ? [] : notes,
        rules: shelf.rules[`${change.upstream[1]}:${change.mirror[1]}`],
        rulesAt: { [mode === "upstream" ? "upstream" : "mirror"]: "after" },
        target,
        lineAddress: (side, line) => ({ path: change.path, line, side }),
      }),
    ];
  };
  return disclosure(`details.card.changed${isChosen ? ".target" : ""}`, summary, build, isOpen);
}

function changeColumns(pr, change, mode) {
  const [before, after] = mode === "upstream" ? change.upstream : change.mirror;
  const columns = [
    {
      side: "before",
      title: after === null ? `Removed by ${pr.label}` : `Before ${pr.label}`,
      version: before,
      tone: "old",
    },
    {
      side: "after",
      title: before === null ? `Added by ${pr.label}` : `After ${pr.label}`,
      version: after,
      tone: mode === "fork" ? null : "new",
    },
  ];
  const beside = [columns[1], { side: "fork", title: "The fork today", version: change.fork }];
  return mode === "fork" && change.fork !== null ? beside : columns;
}

/** The audit gives a line that the fork lacks as a sign and the start of its text. */
function lackNote(shelf, change, missing) {
  const [, sign, text] = missing.match(/^([-+~]) (.*?)(?:\.\.\.)?$/s) ?? [];
  const words = {
    "+": "The fork lacks this line",
    "-": "The fork still has this line",
    "~": "The fork has not moved this line",
  };
  const [side, at] = sign === "-" ? ["before", 0] : ["after", 1];
  const version = change.mirror[at];
  const isNew = (line) =>
    shelf.changes[change.mirror.join(":")]?.some((each) => each[2 * at] <= line && line < each[2 * at + 1]) ?? true;
  const lines = sign && version !== null ? linesOf(shelf, version) : [];
  const line =
    lines.findIndex((each, number) => isNew(number) && each.trim().replace(/\s+/g, " ").startsWith(text)) + 1;
  return { side, line, node: el("div.note.warn.lack", sign ? [`${words[sign]}: `, el("code", text)] : prose(missing)) };
}
