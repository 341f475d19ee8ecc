"use strict";
const diffs = new Map(Object.entries(JSON.parse(document.getElementById("diffs").textContent)));
const squares = new Map([...document.querySelectorAll(".square")].map((square) => [square.dataset.path, square]));
const search = document.getElementById("search");
const dialog = document.getElementById("comparison");

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const section of document.querySelectorAll("section")) {
    const chosen = [...section.querySelectorAll('[aria-pressed="true"]')].map((chip) => chip.dataset.filter);
    for (const row of section.querySelectorAll("[data-row]")) {
      const text = (row.title || row.textContent).toLowerCase();
      const isChosen = chosen.length === 0 || chosen.includes(row.dataset.row);
      row.hidden = !(isChosen && words.every((word) => text.includes(word)));
    }
    for (const group of section.querySelectorAll(".folder, table")) {
      group.hidden = !group.querySelector("[data-row]:not([hidden])");
    }
    section.querySelector(".empty").hidden = Boolean(section.querySelector("[data-row]:not([hidden])"));
  }
}

// Writes a line, and marks the part between what it shares with the other side at its start and its end.
function writeLine(cell, text, other) {
  const most = Math.min(text.length, other.length);
  let start = 0;
  let end = 0;
  while (start < most && text[start] === other[start]) start++;
  while (end < most - start && text.at(-1 - end) === other.at(-1 - end)) end++;
  if (text === other || (start + end) * 3 < most || most === 0) {
    cell.textContent = text;
    return;
  }
  const mark = document.createElement("mark");
  mark.textContent = text.slice(start, text.length - end);
  cell.append(text.slice(0, start), mark, text.slice(text.length - end));
}

function addRow(body, [kind, theirNumber, theirText, ourNumber, ourText], line) {
  const row = body.insertRow();
  row.className = kind;
  if (kind === "gap") {
    Object.assign(row.insertCell(), { colSpan: 4, textContent: theirText });
    return;
  }
  const sides = [["theirs", theirNumber, theirText, ourText], ["ours", ourNumber, ourText, theirText]];
  for (const [side, number, text, other] of sides) {
    row.insertCell().textContent = number ?? "";
    const cell = row.insertCell();
    if (kind === "changed" && number) cell.className = side;
    writeLine(cell, text, other);
  }
  if (ourNumber === line) row.classList.add("chosen");
}

function compare(path, line) {
  const square = squares.get(path)?.dataset;
  const verdict = square ? [square.row.replaceAll("-", " "), square.reason] : ["in neither tree"];
  document.getElementById("compared").textContent = path;
  document.getElementById("verdict").textContent = verdict.filter(Boolean).join(": ");
  const body = dialog.querySelector("tbody");
  body.replaceChildren();
  for (const row of diffs.get(path) ?? [["gap", null, "There is nothing to compare."]]) addRow(body, row, line);
  dialog.showModal();
  dialog.scrollTop = 0;
  body.querySelector(".chosen")?.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => {
  const chip = target.closest("[data-filter]");
  const file = target.closest("[data-path]");
  if (chip) {
    chip.setAttribute("aria-pressed", chip.getAttribute("aria-pressed") !== "true");
    applyFilters();
  } else if (file) {
    compare(file.dataset.path, Number(file.dataset.line));
  } else if (target === dialog) {
    dialog.close();
  }
});
search.addEventListener("input", applyFilters);
applyFilters();
