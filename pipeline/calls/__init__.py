"""Every model call: one client, one ledger, one budget."""
