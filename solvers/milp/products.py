"""Products of two bits, for a solver that takes them as they are."""

Terms = list[tuple[int, float]]
NumberedRow = tuple[float, Terms, float]
Products = dict[int, tuple[int, int]]
"""The two columns that each of these columns is the product of."""


def only_in_objective(
    candidates: Products, rows: list[NumberedRow]
) -> tuple[Products, list[NumberedRow]]:
    """The products that no constraint needs, and the rows without those that define them."""
    products = dict(candidates)
    used = [{column for column, _ in terms if column in candidates} for _, terms, _ in rows]
    for row, own in zip(rows, used, strict=True):
        if not (len(own) == 1 and _always_holds(row, min(own), candidates[min(own)])):
            for column in own:
                products.pop(column, None)
    needed = [products.keys().isdisjoint(own) for own in used]
    return products, [row for row, keep in zip(rows, needed, strict=True) if keep]


def with_products(values: dict[int, float], products: Products) -> list[float]:
    """The values of all columns, from those of the columns that are no products."""
    values = values | {column: values[u] * values[v] for column, (u, v) in products.items()}
    return [values[column] for column in range(len(values))]


def _always_holds(row: NumberedRow, column: int, factors: tuple[int, int]) -> bool:
    """Whether the row only ties this product to its factors."""
    lower, terms, upper = row
    others = dict(terms)
    a, b, both = others.pop(factors[0], 0), others.pop(factors[1], 0), others.pop(column)
    sums = 0, a, b, a + b + both
    return not others and lower <= min(sums) and max(sums) <= upper
