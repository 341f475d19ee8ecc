// Lays two or three versions of a file out in rows.

/** Each row has the index of a line on either side, or null, and the changed parts of an edited line. */
function alignPair(shelf, old, fresh) {
  const [length, newLength] = [old, fresh].map((version) => total(shelf.versions[version], (run) => run[1]));
  const changes = old === fresh ? [] : (shelf.changes[`${old}:${fresh}`] ?? [[0, length, 0, newLength, []]]);
  const rows = [];
  let [left, right] = [0, 0];
  const advance = (end, newEnd, isChanged) => {
    while (left < end || right < newEnd) {
      rows.push({ left: left < end ? left++ : null, right: right < newEnd ? right++ : null, isChanged });
    }
  };
  for (const [start, end, newStart, newEnd, edited] of changes) {
    advance(start, newStart, false);
    for (const [oldLine, newLine, ...parts] of edited) {
      advance(oldLine, newLine, true);
      rows.push({ left: left++, right: right++, isChanged: true, parts });
    }
    advance(end, newEnd, true);
  }
  advance(length, newLength, false);
  return rows;
}

/** Each row has `lines`, one for each version, and `steps`, one for each pair of neighbours. */
function align(shelf, versions) {
  const first = alignPair(shelf, versions[0], versions[1] ?? versions[0]);
  if (versions.length === 1) return first.map((step) => ({ lines: [step.left], steps: [] }));
  if (versions.length === 2) return first.map((step) => ({ lines: [step.left, step.right], steps: [step] }));
  const second = alignPair(shelf, versions[1], versions[2]);
  const rows = [];
  for (let [a, b] = [0, 0]; a < first.length || b < second.length;) {
    const [onlyLeft, onlyRight] = [first[a]?.right === null, second[b]?.left === null];
    const before = onlyLeft || !onlyRight ? first[a++] : null;
    const after = onlyRight || !onlyLeft ? second[b++] : null;
    rows.push({ lines: [before?.left ?? null, before?.right ?? null, after?.right ?? null], steps: [before, after] });
  }
  return rows;
}
