// The page's content, and the ways from one thing in it to another.

let data;
let index;

/** Things are looked up by the name that the address has for them. */
function lookup(items, keysOf) {
  const groups = groupBy(items, (item) =>
    [keysOf(item)]
      .flat()
      .filter((key) => key != null)
      .map(printable),
  );
  return (key) => groups.get(printable(key)) ?? [];
}

function lookupOne(items, keysOf) {
  const all = lookup(items, keysOf);
  return (key) => all(key)[0];
}

function buildIndex() {
  data.findings = data.findings.map(({ finding, ...rest }, id) => ({
    ...finding,
    ...rest,
    id,
    reported: finding.line,
  }));
  for (const each of data.findings) each.cause ??= `${each.check}:${each.path}`;
  data.conflicts = data.conflicts.map(({ conflict, ...rest }) => ({ ...conflict, ...rest }));
  data.gaps = data.gaps.map(({ gap, ...rest }) => ({ ...gap, ...rest }));
  data.edits = data.ranking.edits ?? [];
  data.open = data.findings.filter((each) => !each.accepted);
  data.settled = data.syncs.flatMap((sync) =>
    sync.settled.map((each, at) => Object.assign(each, { sync, isJudged: sync.judged[at] })),
  );
  data.dropped = data.syncs.flatMap((sync) => sync.dropped.map((each) => Object.assign(each, { sync })));
  index = {
    file: lookupOne(data.files, (file) => file.path),
    fileByUpstream: lookupOne(data.files, (file) => file.upstream_path),
    pr: lookupOne(data.prs, (pr) => [pr.label, pr.pr, pr.commit]),
    gap: lookupOne(data.gaps, (gap) => gap.id),
    rule: lookupOne(data.rules, (rule) => rule.id),
    conflict: lookupOne(data.conflicts, (each) => each.id),
    edit: lookupOne(data.edits, (each) => each.id),
    question: lookupOne(data.decisions, (each) => `${each.kind}:${each.id}`),
    made: lookupOne(data.made_decisions, (each) => `${each.kind}:${each.id}`),
    findingsIn: lookup(data.findings, (each) => each.path),
    findingsOf: lookup(data.open, (each) => each.cause),
    findingsFrom: lookup(data.open, (each) => each.origin?.commit),
    conflictsIn: lookup(data.conflicts, (each) => each.path),
    conflictsFrom: lookup(data.conflicts, (each) => each.upstream_commits.map((it) => it.label)),
    settledIn: lookup(data.settled, (each) => each.path),
    droppedIn: lookup(data.dropped, (each) => each.path),
    editsIn: lookup(data.edits, (each) => each.path),
    prsIn: lookup(data.prs, pathsOfPr),
    prsWaitingOn: lookup(data.prs, gapsOfPr),
    gapsIn: lookup(data.gaps, (gap) => gap.files),
  };
}

function pathsOfPr(pr) {
  return (pr.changes ?? pr.audit?.files ?? pr.todo?.files ?? []).map((file) => file.path);
}

function gapsOfPr(pr) {
  return [...new Set([pr.decision?.gap, pr.outlook?.gap, ...(pr.audit?.files ?? []).map((file) => file.gap)])].filter(
    Boolean,
  );
}

const prName = (pr) => String(pr.pr ?? pr.commit.slice(0, 12));
const fileHref = (path, params = {}) => href("file", { path, ...params });
const prHref = (pr, params = {}) => href("pr", { id: pr.pr ?? pr.label, ...params });

/** Each of these is plain text where the page has nothing to show. */
function fileLink(path, line) {
  const text = place(path, line);
  return index.file(path) ? el("a.path", { href: fileHref(path, { line }) }, text) : el("span.path", text);
}

function prLink(label) {
  return el("a", { href: href("pr", { id: label.replace(/^#/, "") }) }, label);
}

const gapLink = (id) => (index.gap(id) ? el("a", { href: href("gap", { id }) }, id) : id);
const ruleLink = (id) => (index.rule(id) ? el("a", { href: href("rule", { id }) }, id) : id);
const links = (items, link) =>
  joined(
    items.map((each) => link(each)),
    ", ",
  );

function webLink(url, text = url) {
  return /^https?:\/\/\S+$/.test(url) ? el("a", { href: url, rel: "noreferrer" }, text) : text;
}
