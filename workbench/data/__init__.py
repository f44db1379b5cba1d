"""Turning a user's file into each arm's observed rewards, or into a question.

`observed` is the way in. Each folder imports only those that come before it in this list:

- `tables` opens a file as named columns.
- `model` holds the request, and the clean data that comes of it.
- `summary_rows` finds totals among the rows, and `proposing` suggests what the columns mean.
- `reading` reads the table as the request says, and `checks` judges the result.
"""
