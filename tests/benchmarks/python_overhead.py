"""What the worker adds to each timed call of a Python kernel.

Usage: PYTHONPATH=build/release/lib/convrig/python python3 tests/benchmarks/python_overhead.py
"""

import timeit

import torch

import convrig

CASE = {"input": [1, 1, 1, 4], "filter": [1, 1, 1, 1]}


@convrig.kernel()
def returns(x, w, bias, conv):
    return x * w


@convrig.kernel()
def fills(x, w, bias, conv, out):
    torch.mul(x, w, out=out)


def main():
    x, w, out = torch.ones(1, 1, 1, 4), torch.ones(1, 1, 1, 1), torch.ones(1, 1, 1, 4)
    loops = {
        "returns": timeit.Timer(lambda f=returns.function: f(x, w, None, None)),
        "fills": timeit.Timer(lambda f=fills.function: f(x, w, None, None, out)),
    }
    for row in convrig.run([returns, fills], CASE).rows:
        alone = min(loops[row["backend"]].repeat(21, 10000)) / 10000 * 1e6
        print(f"{row['backend']}: {row['min_us']:.2f} us in convrig, {alone:.2f} us in timeit")


if __name__ == "__main__":
    main()
