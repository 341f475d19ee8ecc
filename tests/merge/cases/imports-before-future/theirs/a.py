from __future__ import annotations

NAME = 1
