// Versions of a file side by side, with notes at their lines and folds that open.

const CONTEXT_LINES = 3;
const FOLD_STEP = 20;
const ROWS_AT_ONCE = 1000;

/**
 * `columns` have a `side`, a `title`, a `version` of the shelf, and a `tone` for when they stand alone. The tones of a
 * difference are `asLeft` and `asRight`. Only the differences between the last two stay unfolded, unless `isWhole`.
 * `notes` have a `side`, a `line` and a `node`. `rules` are those of the shelf, and `rulesAt` the side that has each of
 * their two sets of lines. `target` is the side and line to start at, and `lineAddress` gives a line's keys there.
 */
class Comparison {
  constructor({ shelf, label, columns, notes = [], rules = [], rulesAt = {}, target, lineAddress, isWhole }) {
    Object.assign(this, { shelf, lineAddress });
    this.columns = columns.filter((column) => column.version != null);
    this.numbers = this.columns.map((column) => lineNumbers(shelf, column.version));
    this.rows = align(
      shelf,
      this.columns.map((column) => column.version),
    );
    this.rowOfLine = new Map(this.columns.map((column) => [column.side, []]));
    this.rows.forEach((row, at) => {
      Object.assign(row, { at, notes: [], rules: new Set() });
      row.lines.forEach((line, column) => line !== null && this.rowOfLine.get(this.columns[column].side).push(row));
    });
    const elsewhere = notes.filter((note) => !this.rowAt(note)?.notes.push(note.node));
    for (const { side, line, node } of elsewhere) {
      if (line && side === "fork") node.prepend(el("p.detail", `At line ${line} of the fork:`));
    }
    for (const rule of rules) this.attach(rule, rulesAt);
    const start = target && this.rowAt(target);
    this.body = el("div.rows", {
      tabindex: 0,
      role: "group",
      "aria-label": label,
      onkeydown: (event) => this.onKey(event),
    });
    const titles = el(
      "div.titles",
      el("span.gutter"),
      this.columns.map((column) => el("span", column.title)),
    );
    this.node = el(
      `div.comparison.of-${this.columns.length}`,
      elsewhere.map((note) => note.node),
      titles,
      this.body,
    );
    fill(
      this.body,
      this.rows.length ? this.stretch(0, this.rows.length, this.unfolded(start, isWhole)) : [empty("No lines.")],
    );
    if (start) this.mark(start).classList.add("target");
  }

  rowAt({ side, line }) {
    return this.rowOfLine.get(side)?.[line - 1];
  }

  attach(rule, rulesAt) {
    const [which, side] = Object.entries(rulesAt).find(([, each]) => this.rowOfLine.has(each)) ?? [];
    if (!side) return;
    for (let line = rule[which][0]; line <= rule[which][1]; line++) this.rowAt({ side, line })?.rules.add(rule);
  }

  /** Whether a row is shown at first. A file with nothing to fold around is shown from its start. */
  unfolded(start, isWhole) {
    const shown = new Set();
    const show = (row) => {
      for (let at = row.at - CONTEXT_LINES; at <= row.at + CONTEXT_LINES; at++) shown.add(at);
    };
    const changed = this.rows.filter((row) => row.steps.at(-1)?.isChanged);
    const wanted = isWhole || !changed.length ? this.rows : changed;
    wanted.slice(0, ROWS_AT_ONCE).forEach(show);
    this.rows.filter((row) => row.notes.length || row === start).forEach(show);
    return (at) => shown.has(at);
  }

  /** The nodes of the rows from `start` up to `end`. A fold is never shorter than its own bar. */
  stretch(start, end, isShown) {
    const nodes = [];
    for (let at = start; at < end;) {
      let next = at;
      while (next < end && !isShown(next)) next++;
      if (next - at > 2) nodes.push(this.fold(at, next));
      else
        for (next = Math.max(next, at + 1); at < next; at++)
          nodes.push(this.rowNode(this.rows[at]), this.rows[at].notes);
      at = next;
    }
    return nodes.flat();
  }

  fold(start, end) {
    const hidden = this.rows.slice(start, end);
    const opener = (name, from, to) => {
      const open = () => {
        bar.replaceWith(
          fill(
            new DocumentFragment(),
            this.stretch(start, end, (at) => from <= at && at < to),
          ),
        );
        this.mark(this.rows[from]);
        this.body.focus({ preventScroll: true });
      };
      return el("button", { type: "button", onclick: open }, name);
    };
    const changed = hidden.filter((row) => row.steps.at(-1)?.isChanged).length;
    const most = Math.min(hidden.length, 5 * ROWS_AT_ONCE);
    const isLong = hidden.length > 2 * FOLD_STEP;
    const bar = el(
      "div.fold",
      opener(
        most < hidden.length
          ? `Show ${number(most)} of ${count(hidden.length, "line")}`
          : `Show ${count(most, "line")}`,
        start,
        start + most,
      ),
      changed && muted(`${number(changed)} of them differ`),
      isLong && start > 0 && opener(`↓ Next ${FOLD_STEP}`, start, start + FOLD_STEP),
      isLong && end < this.rows.length && opener(`↑ Last ${FOLD_STEP}`, end - FOLD_STEP, end),
    );
    return bar;
  }

  rowNode(row) {
    const names = [...new Set([...row.rules].map((each) => each.rule))].join(", ");
    const told = {
      type: "button",
      tabindex: -1,
      title: names,
      "aria-label": `Rule: ${names}`,
      "aria-expanded": "false",
    };
    const button = names && el("button", told, { onclick: () => this.toggleRules(row) }, "rule");
    row.node = el(
      "div.line",
      el("span.gutter", button),
      this.columns.map((_, column) => this.cell(row, column)),
    );
    row.isStop =
      row.notes.length > 0 || (row.steps.at(-1)?.isChanged && !this.rows[row.at - 1]?.steps.at(-1)?.isChanged);
    row.node.classList.toggle("stop", Boolean(row.isStop));
    row.node.addEventListener("reach", () => this.choose(row));
    return row.node;
  }

  cell(row, column) {
    const line = row.lines[column];
    if (line === null) return el("div.cell.absent");
    const { side, tone: alone, asLeft = "old", asRight = "new" } = this.columns[column];
    const [before, after] = [row.steps[column - 1], row.steps[column]];
    const parts = [before?.parts && [asRight, before.parts[1]], after?.parts && [asLeft, after.parts[0]]].filter(
      Boolean,
    );
    const tone = after?.isChanged ? asLeft : before?.isChanged ? asRight : this.columns.length === 1 && alone;
    const stored = this.numbers[column][line];
    const choose = () => this.choose(row, column);
    return el(
      `div.cell${tone ? `.${tone}` : ""}${after && !after.isChanged ? ".repeat" : ""}`,
      { "data-side": side, "data-line": line + 1 },
      el("span.number", { onclick: choose }, String(line + 1)),
      codeLine(this.shelf.lines[stored], this.shelf.colours[stored], parts),
    );
  }

  toggleRules(row) {
    if (!row.rules.size) return;
    if (row.rulesNode) row.rulesNode.remove();
    row.rulesNode = row.rulesNode
      ? null
      : el("div.note.info", [...groupBy(row.rules, (each) => each.rule)].map(ruleAtLine));
    if (row.rulesNode) row.node.after(row.rulesNode);
    row.node.querySelector(".gutter button").setAttribute("aria-expanded", Boolean(row.rulesNode));
  }

  mark(row) {
    for (const other of document.querySelectorAll(".line.current")) other.classList.remove("current");
    this.current = row;
    row.node.classList.add("current");
    return row.node;
  }

  choose(row, column = row.lines.findLastIndex((line) => line !== null)) {
    this.mark(row);
    this.body.focus({ preventScroll: true });
    const line = row.lines[column] + 1;
    if (this.lineAddress) amendAddress(this.lineAddress(this.columns[column].side, line));
    say(`Line ${line}: ${this.shelf.lines[this.numbers[column][line - 1]]}`);
  }

  onKey(event) {
    if (event.target !== this.body || hasModifier(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && this.current) this.toggleRules(this.current);
    if (!step) return;
    const shown = this.rows.filter((row) => row.node);
    const next = this.current ? shown[shown.indexOf(this.current) + step] : shown[0];
    if (!next) return;
    event.preventDefault();
    this.choose(next);
    next.node.scrollIntoView({ block: "nearest" });
  }
}

/** Its node, or nothing if no column has a text. */
function comparison(options) {
  return options.columns.some((column) => column.version != null) && new Comparison(options).node;
}

/** What one rule did to a line, and why. */
function ruleAtLine([id, firings]) {
  const { reason, gap, written_at: written } = index.rule(id) ?? {};
  const verbs = { changed: "changed", dropped: "dropped", review: "asks for a review of", held: "held", kept: "kept" };
  const deeds = firings.map(({ action, before, after }) => {
    const result = after && after !== before && [action === "changed" ? " to " : ", now ", el("code", after)];
    return [`${verbs[action]} `, el("code", before), result];
  });
  const details = [...new Set([reason, ...firings.map((each) => each.detail)])].filter(Boolean).map(prose);
  return el(
    "div",
    el("p", "The rule ", ruleLink(id), " ", joined(deeds, "; ")),
    el("p.detail", joined([...details, gap && ["gap ", gapLink(gap)], written])),
  );
}
