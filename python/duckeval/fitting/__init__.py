"""The loops that call a user's model. Splitting and scoring stay in SQL."""

from .backtesting import backtest
from .validating import cross_validate

__all__ = ["backtest", "cross_validate"]
