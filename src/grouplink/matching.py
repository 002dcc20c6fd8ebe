"""One-to-one matchings of rows and columns, over the cells of a sparse table."""

import heapq

import numpy as np
import pandas as pd

from grouplink.compiled import kernel
from grouplink.partitions import in_order_of, starts_of

NONE = -1


@kernel
def first_come_matching(rows: np.ndarray, columns: np.ndarray, clusters: int) -> np.ndarray:
    """Which cells find both their row and their column free, when taken in the order given."""
    row_taken, column_taken = np.zeros(clusters, np.bool_), np.zeros(clusters, np.bool_)
    matched = np.zeros(len(rows), np.bool_)
    for cell in range(len(rows)):
        if not row_taken[rows[cell]] and not column_taken[columns[cell]]:
            matched[cell] = row_taken[rows[cell]] = column_taken[columns[cell]] = True
    return matched


def heaviest_matching(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, exact: bool = True
) -> np.ndarray:
    """The cells of the matching with the highest total weight. The cells come sorted by row.

    Unless `exact`, weights are at most 1, and a hard case may be solved to within 1e-9 per cluster.

    >>> heaviest_matching(np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([3, 2, 2]))
    array([1, 2])
    """
    starts = starts_of(np.bincount(rows))
    cell_of_row = np.full(len(starts) - 1, NONE)
    by_column = np.full((5, columns.max(initial=0) + 1), NONE)
    prices = np.zeros((2, by_column.shape[1]))
    patience = np.inf if exact else 2e6 + 2 * len(rows)
    if _augment(starts, rows, columns, weights.astype(float), patience, cell_of_row, *by_column, *prices):
        return cell_of_row[cell_of_row != NONE]
    return auction_matching(rows, columns, weights)


@kernel
def _augment(
    starts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    patience: float,
    cell_of_row: np.ndarray,
    cell_of_column: np.ndarray,
    reached_by: np.ndarray,
    reached_from: np.ndarray,
    settled_from: np.ndarray,
    searches: np.ndarray,
    price: np.ndarray,
    distance: np.ndarray,
) -> bool:
    """The Hungarian method: add each row by the cheapest chain of displacements (Dijkstra's search).

    A chain may end by leaving a row unmatched. That bounds each search, which never leaves the row's
    connected piece and seldom its neighbourhood; scipy's solver costs time in all columns for each row.
    Returns False if it ran out of `patience`, a number of search steps.
    """
    for root in range(len(cell_of_row)):
        row, cost = root, 0.0
        cheapest, last_row, last_cell = 0.0, root, NONE
        heap, settled = [(np.inf, 0, 0)], [0][:0]
        while True:
            for cell in range(starts[row], starts[row + 1]):
                column = columns[cell]
                step = cost - weights[cell] + price[column]
                if step >= cheapest or settled_from[column] == root:
                    continue
                if cell_of_column[column] == NONE:
                    cheapest, last_row, last_cell = step, row, cell
                elif reached_from[column] != root or step < distance[column]:
                    reached_from[column], reached_by[column], distance[column] = root, cell, step
                    # Among equals, the least searched column is the likeliest to lead to a free one.
                    heapq.heappush(heap, (step, searches[column], column))
            step, _, column = heapq.heappop(heap)
            while step < cheapest and settled_from[column] == root:
                step, _, column = heapq.heappop(heap)
            if step >= cheapest:
                break
            settled_from[column] = root
            searches[column] += 1
            settled.append(column)
            cell = cell_of_column[column]
            row, cost = rows[cell], step + weights[cell] - price[column]
            if cost < cheapest:
                cheapest, last_row, last_cell = cost, row, NONE

        patience -= len(settled)
        if patience < 0:
            return False
        for column in settled:
            price[column] += cheapest - distance[column]
        while True:
            given_up, cell_of_row[last_row] = cell_of_row[last_row], last_cell
            if last_cell != NONE:
                cell_of_column[columns[last_cell]] = last_cell
            if last_row == root:
                break
            last_cell = reached_by[columns[given_up]]
            last_row = rows[last_cell]
    return True


def auction_matching(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For the many close weights between large unrelated clusterings, where chains span the whole table.

    Rows bid for columns and columns for rows, or else keep themselves, so that every bidder ends with a lot.
    """
    bidders = pd.factorize(np.concatenate([2 * rows, 2 * columns + 1]))[0]
    order = in_order_of(bidders)
    starts = starts_of(np.bincount(bidders))
    lots, values = np.roll(bidders, len(rows))[order], np.tile(weights * 2**32, 2)[order].astype(np.int64)
    won, price = np.full(len(starts) - 1, NONE), np.zeros(len(starts) - 1, np.int64)
    for power in range(27, -1, -3):
        _auction(starts, lots, values, 2**power, price, won, np.full_like(won, NONE))
    cells = order[won[won != NONE]]
    return cells[cells < len(rows)]


@kernel
def _auction(
    starts: np.ndarray,
    lots: np.ndarray,
    values: np.ndarray,
    least_raise: int,
    price: np.ndarray,
    won: np.ndarray,
    holder: np.ndarray,
) -> None:
    """One round of Bertsekas's auction, from the prices that the last and coarser round left."""
    waiting = np.arange(len(won))
    count = len(waiting)
    while count:
        outbid = 0
        for bidder in waiting[:count]:
            lot, won[bidder], best, second = bidder, NONE, -price[bidder], -(2**62)
            for cell in range(starts[bidder], starts[bidder + 1]):
                gain = values[cell] - price[lots[cell]]
                second = max(second, min(best, gain))
                if gain > best:
                    lot, won[bidder], best = lots[cell], cell, gain
            price[lot] += best - second + least_raise
            if holder[lot] != NONE:
                waiting[outbid] = holder[lot]
                outbid += 1
            holder[lot] = bidder
        count = outbid
