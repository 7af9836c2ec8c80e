import numba
import numpy as np
import pytest

from pipeline.native import processor
from pipeline.native.lanes import BYTE_LANES, load, store
from pipeline.native.processor import TABLE_SIZE, high_product, joined_halves, look_up, rarely, reversed_bits


@pytest.fixture(params=["this processor", "any processor"])
def single_bit(request, monkeypatch):
    """Compiled afresh, like the test's own kernel, so that both follow the processor."""
    if request.param == "any processor":
        monkeypatch.setattr(processor, "_HAS_AVX2", False)
    return numba.njit(processor.single_bit.py_func)


def test_each_operation_matches_numpy(single_bit):
    @numba.njit
    def run(words, octets, out):
        one, other = load(words, (0, 0), BYTE_LANES), load(words, (1, 0), BYTE_LANES)
        low, high = load(octets, (0, 0), BYTE_LANES), load(octets, (1, 0), BYTE_LANES)
        store(out, (0, 0), single_bit(one & 15))
        store(out, (1, 0), high_product(one, other))
        store(out, (2, 0), joined_halves(one, other))
        store(out, (3, 0), joined_halves(high, low))
        store(out, (4, 0), look_up(load(octets, (1, 0), TABLE_SIZE), low & 15))
        store(out, (5, 0), reversed_bits(low))
        out[6, 0], out[6, 1] = rarely(words[0, 0] == 0), rarely(words[0, 1] == 0)

    generator, out = np.random.default_rng(1), np.zeros((7, BYTE_LANES), np.uint32)
    words, octets = (generator.integers(1 << bits, size=(2, BYTE_LANES)) for bits in (16, 8))
    words[0, :16], octets[0, -16:], words[:, -1] = range(16), range(16), 0xFFFF
    run(words.astype(np.uint16), octets.astype(np.uint8), out)
    (one, other), (low, high) = words, octets
    expected = [1 << (one & 15), one * other >> 16, one << 16 | other, high << 8 | low, high[low & 15]]
    np.testing.assert_array_equal(out[:5], expected)
    assert out[5].tolist() == [int(f"{value:08b}"[::-1], 2) for value in low]
    assert out[6, :2].tolist() == [1, 0]
