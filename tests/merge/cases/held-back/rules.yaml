version: 1
rules:
  - {id: readme, kind: own, reason: Ours., scope: /README.md}
  - {id: blog, kind: exclude, reason: Theirs., scope: /blog/}
  - {id: patches, kind: patch, reason: Another engine., scope: '*.patch'}
