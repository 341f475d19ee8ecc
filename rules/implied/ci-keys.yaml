# What a config of format version 1 means where it leaves out a key of `ci.keys`.
# Stored configs rely on these, so they never change. A new upstream's keys belong in its profile.
version: 1
suites: jobs
test: test_file
gpus: num_gpus
arguments: test_args
