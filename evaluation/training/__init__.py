"""Fine-tune encoders on a release, and test how they transfer."""
