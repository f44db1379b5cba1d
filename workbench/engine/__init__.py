"""The one engine: it advances runs, records their statistics and replays any of them."""
