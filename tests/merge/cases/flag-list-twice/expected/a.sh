ARGS=(
<<<<<<< ours
  --fast
||||||| base
=======
  --size 2
>>>>>>> theirs
  --name a

  # memory
  --size 8
)
