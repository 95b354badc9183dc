"""The speed benchmark behind bench/run."""
