"""Ranking a vote file with no server or database."""

from exchange.rank.ranking import rank_file

__all__ = ["rank_file"]
