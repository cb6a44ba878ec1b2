"""What a finished set tells us: audit, scoring, training and probes."""
