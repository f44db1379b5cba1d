"""Figures of a testbed with a context: the policy map in its forms, and the confusion."""
