"""Finding the rows of a table that are not data, such as totals, statistics and a second table.

A sign is a function that looks at the table and returns rows, each with a reason. It changes
nothing. There are three kinds of sign:

- The row's label names a summary, or differs from the other labels (`labels`).
- The row's values are a statistic of the rows that have no such label (`sums`, `footer`).
- The row stands below the end of the data (`places`).

Only `settle` decides what happens. It leaves a row out if the label and the values agree, and it
asks about a row with any other sign.
"""
