// The fork's own edits by what they cost, and the files that differ most.

const EDIT_KINDS = {
  own: "the fork's own",
  "own-comment": "the fork's comment",
  stale: "upstream's earlier text",
  rule: "behind the rules",
  added: "added file",
  missing: "missing file",
};

function divergenceView({ show }) {
  const edits = filtered("edits");
  const needless = edits.filter((edit) => edit.needs?.length === 0);
  const conflicts = (file) =>
    index.conflictsIn(file.path).length + total(index.settledIn(file.path), (each) => each.blocks);
  const size = (file) => file.added + file.removed;
  const files = filtered("files")
    .filter(differs)
    .sort((a, b) => conflicts(b) - conflicts(a) || size(b) - size(a));
  const isRanked = Boolean(data.ranking.edits);
  const options = [
    [null, "Edits by cost", edits.length],
    ["needless", "Needless edits", needless.length],
    ["files", "Files", files.length],
  ];
  const [items, row] =
    !isRanked || show === "files" ? [files, fileRow] : [show === "needless" ? needless : edits, editRow];
  const restore =
    show === "needless" &&
    needless.length &&
    offer(
      "These are proved to behave as the mirror does. To see all of them taken back:",
      syncbot("divergence", "restore", "--dry-run"),
    );
  return [
    heading("Divergence"),
    el(
      "p.lead",
      isRanked
        ? ["An edit costs its share of past and waiting conflicts. ", data.ranking.notes.join(" ")]
        : [data.ranking, " These are the files with the most conflicts and differing lines."],
    ),
    !address.params.q && card("Over the recorded syncs", trendPlot()),
    isRanked && switcher("List", "show", options),
    restore && el("div.card.pad", restore),
    items.length ? el("div.card", list(items, row)) : nothing("divergence", "The fork has no such edits."),
  ];
}

function editDetail(edit) {
  return joined([
    edit.place && ["in ", el("code", edit.place)],
    edit.waiting_conflicts && count(edit.waiting_conflicts, "waiting conflict"),
    edit.past_conflicts && count(edit.past_conflicts, "past conflict"),
    edit.touches && `${count(edit.touches, "upstream change")} here`,
    edit.repeats > 1 && `${edit.repeats} alike`,
  ]);
}

const editBadge = (edit) => badge("plain", EDIT_KINDS[edit.kind] ?? spaced(edit.kind));

function editRow(edit) {
  const to = index.file(edit.path) && fileHref(edit.path, { line: edit.line, edit: edit.id });
  return listRow({
    title: el("span.path", place(edit.path, edit.line)),
    to,
    detail: editDetail(edit),
    aside: [edit.cost && muted(`cost ${edit.cost}`), editBadge(edit)],
  });
}

function editNote(edit) {
  const restore =
    edit.needs &&
    offer(
      "Take it back:",
      syncbot(
        "divergence",
        "restore",
        edit.id,
        edit.needs.flatMap((each) => ["--also", each]),
      ),
    );
  const canOffer = ["own", "own-comment"].includes(edit.kind);
  return el(
    "div.note.info.target",
    el("p", editBadge(edit), " ", editDetail(edit)),
    [edit.proof, edit.remark, edit.protected].map((each) => each && el("p.detail", prose(each))),
    restore || (canOffer && offer("Write it as a patch for upstream:", syncbot("divergence", "export", edit.id))),
  );
}
