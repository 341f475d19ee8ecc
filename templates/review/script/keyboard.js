// The keys that work everywhere. The tree and a comparison have more of their own.

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function onKey(event) {
  if (event.defaultPrevented || hasModifier(event)) return;
  const filter = document.getElementById("filter");
  const titles = () => [...document.querySelectorAll("main a.title, main [role=treeitem][tabindex='0']")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  let next;
  if (event.target === filter) next = (step === 1 || event.key === "Enter") && titles()[0];
  else if (event.target.matches("input, select")) return;
  else if (event.key === "/") next = filter;
  else if (event.key === "n" || event.key === "p") reachStop(event.key === "n");
  else if (step && event.target.matches("a.title")) next = titles()[titles().indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next === filter) filter.select();
}

/** Moves to the next or the previous change or note, in whichever comparison that is. */
function reachStop(isForward) {
  const lines = [...document.querySelectorAll(".line.stop, .line.current")].filter(
    (line) => !line.closest("details:not([open])"),
  );
  const at = lines.findIndex((line) => line.matches(".current"));
  const next = lines[isForward ? at + 1 : at - 1];
  next?.dispatchEvent(new Event("reach"));
  next?.scrollIntoView({ block: "center" });
}
