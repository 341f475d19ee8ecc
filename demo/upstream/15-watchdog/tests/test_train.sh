#!/bin/bash
# Training runs to its end.
bash scripts/train.sh
