"""Keep a renamed or ported fork in step with its upstream."""
