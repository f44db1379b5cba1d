"""What a watched agent would do at other contexts than the step's own."""
