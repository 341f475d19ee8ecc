ARGS=(
<<<<<<< ours
  --width 1
||||||| base
  --size 1
=======
>>>>>>> theirs
)
