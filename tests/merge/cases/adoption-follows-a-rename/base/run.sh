prepare
serve --sglang-unheard-of 1
wait
report
