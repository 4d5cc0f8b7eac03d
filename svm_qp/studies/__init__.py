"""Questions that take many solves: cross-checks, claims, tuning and what-ifs."""
