"""The one engine: it advances runs, records their statistics and traces any of them."""
