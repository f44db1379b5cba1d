"""Turning a user's file into each arm's observed rewards, or asking what the file means.

Start reading at `observed`. Each folder imports only the folders before it in this list:

- `tables` opens a file as named columns.
- `model` holds the settings for reading a file, and the clean data that reading gives.
- `summary_rows` finds totals among the rows, and `proposing` suggests what the columns mean.
- `reading` reads the table as the request says, and `checks` judges the result.
"""
