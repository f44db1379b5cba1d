"""Homework: what a hand-in holds, and marking a folder of them.

`progress` lists what a lesson asks, and `record` is the data inside a hand-in. `collecting` finds
those in a folder, `marking` gives the points, and `marks` writes them with the `class_pictures`.
"""
