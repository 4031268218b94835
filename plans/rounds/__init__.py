"""Challenging the models that people have with a new one."""
