version: 1
rules:
  - {id: router, kind: own, reason: Ours., scope: image.txt, sections: [{start: "^RUN install router", end: "^$"}]}
