"""Side-by-side measurements against other tools. Run `python -m benchmarks [AREA...]`."""
