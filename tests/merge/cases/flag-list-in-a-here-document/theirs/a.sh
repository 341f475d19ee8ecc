cat <<END
--size is 1
--name is b
END
