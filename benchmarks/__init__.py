"""Timings and quality measurements, beside the peers. Run them with `make bench`."""
