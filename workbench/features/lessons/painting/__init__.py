"""Lays out a lesson's text and a student's report with Qt."""
