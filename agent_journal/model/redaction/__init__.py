"""Recognise secrets and home directories in text. Every pattern runs in linear time."""

from agent_journal.model.redaction.masking import Redactor, find_secrets

__all__ = ["Redactor", "find_secrets"]
