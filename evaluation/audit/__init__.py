"""Check a set as a whole: balance, confounds, shortcuts and repetition."""
