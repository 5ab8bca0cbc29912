"""HUBO → QUBO by Rosenberg's substitution."""

import heapq
from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations

import dimod

from ..problem import Problem, Samples
from .bits import Polynomial, add_product

Term = tuple[int, ...]


def product_penalty(u: int, v: int, product: int) -> Polynomial:
    """Zero if product = u·v, and at least 1 otherwise."""
    return {(u, v): 1, (u, product): -2, (v, product): -2, (product,): 3}


def quadratise(polynomial: dimod.BinaryPolynomial) -> Problem:
    """Replace the commonest pair in terms above degree 2 with a new bit, until none is left."""
    if polynomial.vartype is not dimod.BINARY:
        raise ValueError("quadratise takes a polynomial in bits: call to_binary() first")
    # Terms are sets, so fix an order that does not depend on hashing.
    variables = list(dict.fromkeys(v for term in polynomial for v in sorted(term, key=repr)))
    number = {variable: index for index, variable in enumerate(variables)}
    terms: Polynomial = defaultdict(float)
    for term, bias in polynomial.items():
        terms[tuple(sorted(number[v] for v in term))] += bias

    labels: list[Hashable] = list(variables)
    holders: dict[Term, set[Term]] = defaultdict(set)
    for term in terms:
        for pair in _pairs(term):
            holders[pair].add(term)
    queue = [(-len(held), pair) for pair, held in holders.items()]
    heapq.heapify(queue)

    while queue:
        count, pair = heapq.heappop(queue)
        if len(holders[pair]) != -count:  # counted before other pairs took some of its terms
            if holders[pair]:
                heapq.heappush(queue, (-len(holders[pair]), pair))
            continue
        bit = len(labels)
        labels.append(("~and", *pair))
        sizes, fresh = [], set()
        for term in sorted(holders[pair]):
            shorter = (*(other for other in term if other not in pair), bit)
            terms[shorter] = terms.pop(term)
            sizes.append(abs(terms[shorter]))
            for other in _pairs(term):
                holders[other].discard(term)
            for other in _pairs(shorter):
                holders[other].add(shorter)
                fresh.add(other)
        for other in fresh:
            heapq.heappush(queue, (-len(holders[other]), other))
        # A wrong bit gains at most what the rewritten terms weigh.
        weight = sum(sizes) + (max(sizes) or 1)
        add_product(terms, product_penalty(pair[0], pair[1], bit), {(): 1}, weight)

    qubo = dimod.BinaryQuadraticModel(dict.fromkeys(labels, 0.0), {}, terms[()], dimod.BINARY)
    qubo.add_linear_from((labels[term[0]], bias) for term, bias in terms.items() if len(term) == 1)
    qubo.add_quadratic_from(
        (labels[term[0]], labels[term[1]], bias)
        for term, bias in terms.items()
        if len(term) == 2 and bias
    )
    return Problem(qubo, lambda samples: Samples(samples.take(variables), variables))


def _pairs(term: Term) -> list[Term]:
    return list(combinations(term, 2)) if len(term) > 2 else []
