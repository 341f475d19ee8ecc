cat <<END
<<<<<<< ours
--size is 2
--name is a
||||||| base
--size is 1
--name is a
=======
--size is 1
--name is b
>>>>>>> theirs
END
