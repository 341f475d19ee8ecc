// The patches that the fork carries, and upstream's own that nobody has answered.

function patchesView() {
  const [own, uncovered] = [data.patches.patches, data.patches.uncovered].map((each) => filtered("patches", each));
  const { pin, dockerfile } = data.patches;
  return [
    heading("Patches"),
    el(
      "p.lead",
      "What the fork patches when it builds its image, in order",
      pin && [", for release ", el("code", pin)],
      dockerfile && [", by ", fileLink(dockerfile)],
      ".",
    ),
    listCard("The fork's", own, patchRow, LIST_STEP),
    listCard("Upstream's, changed with no gap or decision to cover them", uncovered, uncoveredRow, LIST_STEP),
    !own.length && !uncovered.length && nothing("patch", "The fork has none."),
  ];
}

function patchRow(patch) {
  const findings = data.open.filter((each) => each.path === patch.path || each.subject === patch.path);
  const parts = [
    patch.gaps.length && ["provides ", links(patch.gaps, gapLink)],
    patch.owner && `owner ${patch.owner}`,
    patch.pin && `written for ${patch.pin}`,
    patch.standing !== "unknown" && spaced(patch.standing),
    patch.engine_prs.length && ["offered as pull request ", links(patch.engine_prs, webLink)],
  ];
  const detail = [
    el("p", prose(patch.reason ?? "The ledger does not say why it exists.")),
    el("p", joined(parts)),
    findings.map((each) =>
      el("p", severityBadge(each), " ", el("a", { href: findingHref(each) }, prose(each.message))),
    ),
  ];
  const state = !patch.present
    ? badge("plain", patch.as_of ? `not here yet (${patch.as_of})` : "absent")
    : patch.applied !== null && badge(patch.applied ? "done" : "warning", patch.applied ? "applied" : "not applied");
  return listRow({ ...pathTitle(patch.path), detail, aside: state });
}

function uncoveredRow({ path, commits }) {
  const decide =
    index.question(`patch:${path}`) && el("a", { href: href("decisions", { id: `patch:${path}` }) }, "Decide");
  return listRow({
    title: el("span.path", path),
    to: index.fileByUpstream(path) && fileHref(path),
    detail: ["changed in ", links(commits, prLink)],
    aside: decide,
  });
}
