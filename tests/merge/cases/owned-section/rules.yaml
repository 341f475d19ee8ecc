version: 1
rules:
  - {id: about, kind: own, reason: Ours., scope: a.md, sections: [{heading: About}]}
