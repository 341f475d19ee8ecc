// Commands that can be pasted into bash.

/** One word of bash. A control character or a stray byte of a path is written as an escape. */
function quote(word) {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word && !/[\t\n]/.test(word)) {
    return word.includes("'") && !/["$`\\!]/.test(word) ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
  }
  const escaped = Array.from(word, (each) => {
    if (printable(each) === each && !/[\t\n'\\!]/.test(each)) return each;
    const bytes = /\p{Cs}/u.test(each) ? [each.charCodeAt(0) & 0xff] : [...new TextEncoder().encode(each)];
    return bytes.map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
  });
  return `$'${escaped.join("")}'`;
}

const syncbot = (...words) => ["syncbot", ...words.flat().filter(Boolean).map(quote)].join(" ");

/** So that it is not read as an option. */
const pathArgument = (path) => (path.startsWith("-") ? `./${path}` : path);

function commandLine(text) {
  const code = el("code", text);
  const button = el("button", { type: "button", "aria-label": "Copy the command" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code); // a page that is served without TLS has no clipboard
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    say(button.textContent);
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  return el("div.command", code, button);
}

const offer = (text, command) => el("div.offer", el("p", text), commandLine(command));

function selectField(label, options, chosen) {
  const select = el(
    "select",
    options.map(([value, name]) => el("option", { value, selected: value === chosen }, name)),
  );
  return [el("label", el("span", label), select), select];
}

/**
 * A command that follows its fields. `words(choice)` gives its start, and `reason(choice)` the reason until one is
 * typed. `gap(choice)` says whether that choice needs a gap ("needed") or may have one ("optional").
 */
function commandForm({ choices = [], chosen, words, reason, gap = () => null, chosenGap }) {
  const isOffered = (each) => each.is_blocking || (each.status === "carried" && gap() === "optional");
  const gaps = data.gaps.filter(isOffered).map((each) => [each.id, `${each.id}: ${each.capability}`]);
  const possible = choices.filter(([value]) => gaps.length || gap(value) !== "needed");
  const [choiceField, choice] = selectField("Decision", possible, chosen);
  const [gapField, gapChoice] = selectField(
    "Until this gap closes",
    gap() === "optional" ? [["", "No gap"], ...gaps] : gaps,
    chosenGap,
  );
  const typed = el("input", { type: "text" });
  const line = commandLine("");
  const update = () => {
    gapField.hidden = !gap(choice.value) || !gaps.length;
    typed.placeholder = printable(reason(choice.value).replace(/\s+/g, " ").trim());
    const named = !gapField.hidden && gapChoice.value ? ["--gap", gapChoice.value] : [];
    refill(line.firstChild, syncbot(words(choice.value), named, "--reason", typed.value.trim() || typed.placeholder));
  };
  update();
  const fields = el(
    "div.fields",
    possible.length > 1 && choiceField,
    gapField,
    el("label.grow", el("span", "Reason"), typed),
  );
  return el("div.form", { oninput: update }, fields, line);
}
