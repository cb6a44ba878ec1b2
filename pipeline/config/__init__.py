"""The settings in chiaroscuro.yaml."""
