"""Small tools that know nothing of projects: progress, hashes, text matching and child processes."""
