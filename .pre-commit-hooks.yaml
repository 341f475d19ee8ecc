# A change can break a file that it does not touch, so both hooks audit the whole tree.
- id: syncbot-audit
  name: syncbot audit
  description: Fails on audit errors that the ledger does not accept.
  entry: syncbot audit whole-tree
  language: python
  pass_filenames: false
  always_run: true
- id: syncbot-audit-new
  name: syncbot audit (new findings)
  description: Fails on audit errors that the last commit did not have.
  entry: syncbot audit whole-tree --since HEAD
  language: python
  pass_filenames: false
  always_run: true
