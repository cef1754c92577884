"""Coding agents: what their hooks tell them, and our part of their settings."""
