# Both sides added one package, under two spellings.
statuses:
  requirements.txt: conflict
