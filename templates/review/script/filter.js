// One filter narrows every list. A thing matches if it has each word, under the fork's names or upstream's.

const searchTexts = new WeakMap();

const spellings = (path) => [path, index.file(path)?.upstream_path];

const SEARCHED = {
  files: (file) => [
    spellings(file.path),
    file.status,
    index.findingsIn(file.path).map((each) => !each.accepted && each.check),
    index.prsIn(file.path).map((pr) => pr.label),
  ],
  findings: (each) => [
    spellings(each.path),
    each.check,
    each.message,
    each.cause,
    each.origin?.pr && `#${each.origin.pr}`,
  ],
  prs: (pr) => [
    pr.label,
    pr.commit.slice(0, 12),
    pr.title,
    pr.author,
    pr.disposition,
    gapsOfPr(pr),
    pathsOfPr(pr).map(spellings),
  ],
  decisions: (each) => [each.kind, each.id, each.title, each.why, filesOfDecision(each).map(spellings)],
  made_decisions: (each) => [each.kind, each.id, each.choice, each.reason, each.who],
  conflicts: (each) => [
    spellings(each.path),
    each.id,
    each.kind,
    each.where,
    each.upstream_commits.map((it) => it.label),
  ],
  settled: (each) => [spellings(each.path), each.by, each.who, each.reason, each.places],
  dropped: (each) => [spellings(each.path), each.by, each.reason, each.lines],
  notices: (each) => [spellings(each.path), each.rule, each.gap, each.text],
  gaps: (gap) => [
    gap.id,
    gap.capability,
    gap.status,
    gap.flags,
    gap.patches,
    gap.files.map(spellings),
    index.prsWaitingOn(gap.id).map((pr) => pr.label),
  ],
  patches: (each) => [each.path, each.reason, each.gaps, each.owner, each.commits],
  edits: (each) => [spellings(each.path), each.id, each.kind, each.place],
  rules: (rule) => [rule.id, rule.holds.map(spellings)],
};

const filterWords = () => (address.params.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);

function filtered(kind, items = data[kind]) {
  const words = filterWords();
  if (!words.length) return items;
  return items.filter((item) => {
    if (!searchTexts.has(item)) {
      searchTexts.set(item, printable(SEARCHED[kind](item).flat(Infinity).filter(Boolean).join("\n")).toLowerCase());
    }
    return words.every((word) => hasWord(searchTexts.get(item), word));
  });
}

/** `#12` is not a part of `#123`. */
function hasWord(text, word) {
  return /^#\d+$/.test(word) ? new RegExp(`${word}(?!\\d)`).test(text) : text.includes(word);
}

/** What a list says when it is empty. */
function nothing(what, otherwise) {
  const { q, show, status } = address.params;
  const whole = el("a", { href: href(address.view) }, "Show the whole view");
  if (!q) return show || status ? empty(`There is no ${what} of the chosen kind. `, whole, ".") : empty(otherwise);
  const everywhere = el("a", { href: href("overview") }, "Search everything");
  return empty(`No ${what} matches “${address.params.q}”. `, everywhere, " or ", clearFilter(), ".");
}

const clearFilter = () => el("a", { href: href(address.view, { ...address.params, q: null }) }, "clear the filter");
