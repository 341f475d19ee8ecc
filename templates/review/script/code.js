// One line of code, with its colours and changed words.

const PART_TAGS = { old: "del", new: "ins", translated: "mark" };

/** `parts` has a tone and a list of starts and ends for each comparison that the line is in. Offsets are code points. */
function codeLine(text, colours, parts) {
  if (!colours && !parts.length) return el("code", text);
  const characters = Array.from(text);
  const [letters, tones] = [new Array(characters.length).fill("p"), new Array(characters.length)];
  let at = 0;
  for (const [, length, letter] of colours.matchAll(/(\d+)(\D)/g)) letters.fill(letter, at, (at += Number(length)));
  for (const [tone, ends] of parts) {
    for (let each = 0; each < ends.length; each += 2) tones.fill(tone, ends[each], ends[each + 1]);
  }
  const line = el("code");
  for (let [start, end] = [0, 1]; start < characters.length; end++) {
    if (end < characters.length && letters[end] === letters[start] && tones[end] === tones[start]) continue;
    const piece = characters.slice(start, end).join("");
    const tag = PART_TAGS[tones[start]] ?? (letters[start] === "p" ? null : "span");
    fill(line, [tag ? el(`${tag}.syntax-${letters[start]}`, piece) : piece]);
    start = end;
  }
  return line;
}
