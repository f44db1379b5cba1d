"""One-page reports in HTML, and their chart of intervals. They need no Qt."""
