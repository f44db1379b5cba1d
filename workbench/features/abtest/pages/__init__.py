"""One-page reports in HTML, and their charts. They need no Qt."""
