version: 1
rules:
  - {id: all, kind: precedence, take: ours, reason: The default., scope: '*.txt'}
  - {id: theirs, kind: precedence, take: theirs, reason: Decided., scope: theirs.txt}
  - {id: drop, kind: precedence, take: drop, reason: Decided., scope: drop.txt}
  - {id: merge, kind: precedence, take: merge, reason: Decided., scope: merge.txt}
