cat <<END
--size is 1
--name is a
END
