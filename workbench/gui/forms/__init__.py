"""Builds forms from the declarations of parameters."""
