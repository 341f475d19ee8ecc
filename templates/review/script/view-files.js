// All files as a tree.

const FILE_STATUSES = {
  "unexplained-divergence": "Unexplained",
  missing: "Missing",
  "accepted-divergence": "On purpose",
  "formatting-only": "Formatting only",
  "fork-only": "Fork only",
  excluded: "Excluded",
  identical: "Identical",
  settings: "Settings",
};
const MOST_OPENED_AT_ONCE = 150;

const differs = (file) =>
  ["unexplained-divergence", "missing", "accepted-divergence", "formatting-only"].includes(file.status);
const statusBadge = (file) => badge(file.status, FILE_STATUSES[file.status].toLowerCase());
const isRenamed = (file) => file.upstream_path && file.upstream_path !== file.path;

function filesView({ status, q, open }) {
  const all = filtered("files");
  const having = (name) =>
    all.filter((file) => !name || (name === "findings" ? problems([file]).length : file.status === name));
  const options = [[null, "All"], ["findings", "With findings"], ...Object.entries(FILE_STATUSES)];
  const files = having(status);
  const opened = open
    ? new Set(open.split("//"))
    : files.length <= MOST_OPENED_AT_ONCE && (q || status || files.length < 40)
      ? null
      : new Set();
  return [
    heading("Files"),
    el("p.lead", "Each file of the fork beside the mirror, which is upstream as the rules translate it."),
    switcher(
      "Class",
      "status",
      options.map(([value, name]) => [value, name, having(value).length]),
      status ?? null,
      { open: null },
    ),
    files.length ? new FileTree(files, opened).node : nothing("file", "There are none."),
  ];
}

/** The badges for the open conflicts, errors and warnings in some files. */
function problems(files) {
  const findings = files.flatMap((file) => index.findingsIn(file.path)).filter((each) => !each.accepted);
  const sizes = { conflict: total(files, (file) => index.conflictsIn(file.path).length) };
  for (const name of ["error", "warning"]) sizes[name] = findings.filter((each) => each.severity === name).length;
  return Object.entries(sizes)
    .filter(([, size]) => size)
    .map(([name, size]) => badge(name, count(size, name)));
}

function fileRow(file) {
  const detail = isRenamed(file) && `upstream: ${file.upstream_path}`;
  return listRow({
    title: el("span.path", file.path),
    to: fileHref(file.path),
    detail,
    aside: [problems([file]), lineCounts(file), statusBadge(file)],
  });
}

const pathRow = (path) => (index.file(path) ? fileRow(index.file(path)) : listRow({ title: el("span.path", path) }));

/** One stop for Tab, in which the arrow keys move. `opened` has the open folders; null stands for all. */
class FileTree {
  constructor(files, opened) {
    this.opened = opened;
    this.node = el("div.card.tree", { role: "tree", "aria-label": "Files" }, this.items(files, "", 1));
    this.node.firstChild.tabIndex = 0;
    this.node.addEventListener("keydown", (event) => this.onKey(event));
    this.node.addEventListener("focusin", ({ target }) => {
      this.node.querySelector("[tabindex='0']").tabIndex = -1;
      target.tabIndex = 0;
    });
  }

  items(files, prefix, level) {
    const folders = groupBy(files, (file) => file.path.slice(prefix.length).match(/^[^/]*\//)?.[0]);
    const plain = files.filter((file) => !file.path.includes("/", prefix.length));
    return [
      [...folders].map(([name, inside]) => this.folder(inside, prefix, name, level)),
      plain.map((file) => this.file(file, prefix, level)),
    ];
  }

  item(tag, level, name, aside) {
    const node = el(
      tag,
      { role: "treeitem", tabindex: -1, "aria-level": level },
      el("span.name", name),
      el("span.aside", aside),
    );
    node.style.setProperty("--level", level);
    return node;
  }

  file(file, prefix, level) {
    const name = file.path.slice(prefix.length);
    const other = isRenamed(file) && (address.params.q ? file.upstream_path : file.upstream_path.split("/").at(-1));
    const aside = [
      problems([file]),
      lineCounts(file),
      file.status === "identical" ? muted("identical") : statusBadge(file),
    ];
    return fill(this.item("a", level, [name, other && other !== name && [" ", muted(`← ${other}`)]], aside), [
      { href: fileHref(file.path) },
    ]);
  }

  folder(files, prefix, name, level) {
    const path = prefix + name;
    const differing = files.filter(differs).length;
    const node = this.item("div.folder", level, name, [
      problems(files),
      muted(
        differing
          ? `${number(differing)} of ${count(files.length, "file")} ${differing > 1 ? "differ" : "differs"}`
          : count(files.length, "file"),
      ),
    ]);
    const isOpen = this.opened?.has(printable(path.slice(0, -1))) ?? true;
    const inside = () => this.items(files, path, level + 1);
    fill(node, [
      {
        "aria-expanded": String(isOpen),
        "data-folder": printable(path.slice(0, -1)),
        onclick: () => this.toggle(node, inside),
      },
    ]);
    return [node, isOpen && inside()];
  }

  toggle(node, inside) {
    const wasOpen = node.getAttribute("aria-expanded") === "true";
    node.setAttribute("aria-expanded", String(!wasOpen));
    this.opened = new Set();
    if (wasOpen) while (node.nextSibling && levelOf(node.nextSibling) > levelOf(node)) node.nextSibling.remove();
    else node.after(fill(new DocumentFragment(), inside()));
    amendAddress({
      open:
        [...this.node.querySelectorAll("[aria-expanded=true]")].map((each) => each.dataset.folder).join("//") || "/",
    });
  }

  onKey(event) {
    if (hasModifier(event)) return;
    const item = event.target;
    const expanded = item.getAttribute("aria-expanded");
    const parent = () =>
      [...this.node.children]
        .slice(0, [...this.node.children].indexOf(item))
        .findLast((each) => levelOf(each) < levelOf(item));
    const action = {
      ArrowDown: () => item.nextSibling?.focus(),
      ArrowUp: () => item.previousSibling?.focus(),
      ArrowRight: () => (expanded === "false" ? item.click() : expanded && item.nextSibling.focus()),
      ArrowLeft: () => (expanded === "true" ? item.click() : parent()?.focus()),
      Home: () => this.node.firstChild.focus(),
      End: () => this.node.lastChild.focus(),
      Enter: () => item.click(),
      " ": () => item.click(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

const levelOf = (item) => Number(item.getAttribute("aria-level"));
