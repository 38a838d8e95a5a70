"""A table in memory as far as a budget goes, and on disk beyond it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from competitive_cli.backends.block_store import BlockStore
from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.schema import Conformer
from competitive_cli.data.table import Table
from competitive_cli.support.blocks import Block, Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import ALWAYS_FITS, describe_size

Result = TypeVar("Result")


def held_table(holding: BlockStore, budget: Budget, threads: int) -> Table:
    form = holding.form
    conformed = Conformer(form.attributes, form)
    return form.table(
        BudgetedBlocks(form.parts, lambda number: conformed(holding.block(number)), threads, budget)
    )


class BudgetedBlocks(Blocks[Block]):
    """Blocks whose kept derivations are held to the same budget as they are."""

    def __init__(
        self,
        parts: Sequence[Sequence[int]],
        load: Callable[[int], Block],
        threads: int,
        budget: Budget,
    ) -> None:
        super().__init__(parts, load, threads)
        self.budget = budget

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        store = Store(self.budget)

        def load(number: int) -> Result:
            if number in store:
                return store.get(number)
            block = change(self.load(number))
            if keep:
                store.put(number, block)
            return block

        return BudgetedBlocks(self.parts, load, self.threads, self.budget)

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        if self.budget.asked and size > max(self.budget.asked, ALWAYS_FITS):
            raise InputError(
                f"{job} holds every row in memory, and needs {describe_size(size)}; "
                f"raise --memory, or {remedy}",
                file,
            )
        super().require_whole(size, job, remedy, file)
