// One file: upstream, the mirror and the fork, with all that concerns it.

const FILE_MODES = {
  all: ["All three", ["upstream", "mirror", "fork"]],
  fork: ["Mirror and fork", ["mirror", "fork"]],
  rules: ["Upstream and mirror", ["upstream", "mirror"]],
};
const WIDE_ENOUGH_FOR_THREE = 1200;

async function fileView({ path, line, side = "fork", finding, edit, mode }) {
  const file = index.file(path) ?? index.fileByUpstream(path);
  const findings = index.findingsIn(file?.path ?? path);
  const notes = findings.map((each) => ({ ...each, node: findingNote(each, String(each.id) === finding) }));
  if (!file)
    return findings.length
      ? [
          heading(el("span.path", path)),
          el(
            "div.card",
            notes.map((note) => note.node),
          ),
        ]
      : notHere("file", path);
  notes.unshift(
    ...index.conflictsIn(file.path).map((each) => ({ side: "fork", line: each.line, node: conflictNote(each) })),
  );
  const chosen = index.edit(edit);
  if (chosen) notes.unshift({ side: "fork", line: chosen.line, node: editNote(chosen) });
  const modes = fileModes(file);
  mode = modes.includes(mode)
    ? mode
    : (modes.find((each) => each !== "all" || innerWidth >= WIDE_ENOUGH_FOR_THREE) ?? "fork");
  const compared = await fileComparison(
    file,
    modes.length ? FILE_MODES[mode][1] : [],
    notes,
    line && { side, line: Number(line) },
  );
  return [
    el("div.heading", heading(el("span.path", file.path)), statusBadge(file), lineCounts(file), problems([file])),
    fileFacts(file),
    el(
      "div.toolbar",
      modes.length > 1 &&
        switcher(
          "Versions",
          "mode",
          modes.map((each) => [each, FILE_MODES[each][0]]),
          mode,
        ),
      compared && el("div.switcher", stopButton("↑ Previous", false), stopButton("↓ Next change or finding", true)),
    ),
    el("div.card", file.remark && el("p.remark", file.remark), compared || notes.map((note) => note.node)),
    isAcceptable(file) && divergenceOffer(file),
    listCard("Settled conflicts", index.settledIn(file.path), settlementRow),
    listCard("Changes that a sync dropped", index.droppedIn(file.path), (each) => droppedRow(each, true)),
    listCard("The fork's edits, costliest first", index.editsIn(file.path), editRow, 5),
  ];
}

const stopButton = (name, isForward) => el("button", { type: "button", onclick: () => reachStop(isForward) }, name);

/** The comparisons that make sense for it, the most telling first. */
function fileModes({ upstream, mirror, fork }) {
  if (mirror === null) return [];
  if (upstream === null || upstream === mirror) return ["fork"];
  return mirror === fork ? ["rules", "fork", "all"] : ["all", "fork", "rules"];
}

async function fileComparison(file, sides, notes, target) {
  const shelf = await openShelf(file.shelf);
  const { upstream, fork } = data.standing;
  const mirror = file.upstream === file.mirror ? `Mirror, the same as ${upstream}` : "Mirror";
  let columns = [
    {
      side: "upstream",
      title: upstream === "upstream" ? "Upstream" : `Upstream: ${upstream}`,
      version: file.upstream,
      asLeft: "translated",
    },
    { side: "mirror", title: mirror, version: file.mirror, asRight: "translated" },
    { side: "fork", title: fork === "fork" ? "Fork" : `Fork: ${fork}`, version: file.fork },
  ].filter((column) => !sides.length || sides.includes(column.side));
  if (file.fork !== null && file.fork === file.mirror && sides.length === 2) {
    columns = [
      ...columns.filter((column) => column.side === "upstream"),
      { side: "fork", title: `${mirror}, and the fork`, version: file.fork, asRight: "translated" },
    ];
  }
  const sideOf = (side) => (side === "mirror" && !columns.some((column) => column.side === side) ? "fork" : side);
  return comparison({
    shelf,
    label: `The lines of ${file.path}`,
    columns,
    notes,
    rules: shelf.rules[`${file.upstream}:${file.mirror}`],
    rulesAt: { upstream: "upstream", mirror: sideOf("mirror") },
    target: target && {
      ...target,
      side: file.fork === null && target.side === "fork" ? "mirror" : sideOf(target.side),
    },
    lineAddress: (side, line) => ({ line, side: side === "fork" ? null : side, finding: null }),
  });
}

function fileFacts(file) {
  const prs = index
    .prsIn(file.path)
    .map((pr) => el("a", { href: prHref(pr, { path: file.path }), title: pr.title }, pr.label));
  const signer = file.signed_off_by ?? index.made(`rule:${file.held_by}`)?.who;
  const patch = data.patches?.patches.find((each) => each.path === file.path);
  return facts([
    ["Upstream's name", isRenamed(file) && el("span.path", file.upstream_path)],
    ["On purpose", file.reason && [prose(file.reason), signer && muted(` Signed off by ${signer}.`)]],
    ["Held back by", file.held_by && ruleLink(file.held_by)],
    ["Translated by", links(file.rules, ruleLink)],
    ["Pull requests", joined(prs, ", ")],
    ["Gaps", links(index.gapsIn(file.path), (gap) => gapLink(gap.id))],
    ["Patch", patch?.reason && el("a", { href: href("patches", { q: file.path }) }, prose(patch.reason))],
  ]);
}

/** Not while it is in conflict. And the ledger cannot hold a name that is not UTF-8. */
function isAcceptable({ path, status }) {
  const differs = ["unexplained-divergence", "missing"].includes(status);
  return differs && !index.conflictsIn(path).length && !/\p{Cs}/u.test(path);
}

function divergenceOffer(file) {
  const form = commandForm({
    words: () => ["audit", "accept-divergence", pathArgument(file.path)],
    reason: () => "It differs on purpose.",
  });
  return card("If the file differs on purpose", el("div.pad", form));
}
