"""Values that a document can hold, and that JSON gives as strings."""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

_ID = "12345678-1234-5678-1234-567812345678"
AS_STRINGS = [Path("a/b"), UUID(_ID), Decimal("1.10"), Decimal("NaN"), timedelta(1, 2), {UUID(_ID): 1, Decimal(2): 3}]
STRINGS = ["a/b", _ID, "1.10", "NaN", "P1DT2S", {_ID: 1, "2": 3}]
