#!/bin/bash
# An engine that hangs is stopped by its watchdog, and training fails.
! HANG_AFTER_STEP=1 bash scripts/train.sh
