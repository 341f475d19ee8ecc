cat <<END
--size is 2
--name is a
END
