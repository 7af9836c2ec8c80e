import numba
import numpy as np
import pytest

from pipeline.native import processor
from pipeline.native.lanes import BYTE_LANES, load, store
from pipeline.native.processor import TABLE_SIZE, high_product, joined_halves, look_up, rarely, reversed_bits


@pytest.fixture(params=["this processor", "any processor"])
def compiled(request, monkeypatch):
    """A helper is compiled afresh, like the test's own kernel, so that both follow the processor."""
    if request.param == "any processor":
        for feature in ("_HAS_AVX2", "_HAS_AVX512", "_CAN_COMPRESS"):
            monkeypatch.setattr(processor, feature, False)
    return lambda helper: numba.njit(helper.py_func)


@pytest.mark.parametrize("may_compress", [False, True])
def test_lanes_are_packed_in_order(compiled, may_compress, monkeypatch):
    monkeypatch.setattr(processor, "_CAN_COMPRESS", processor._CAN_COMPRESS and may_compress)
    copy_lanes, generator = compiled(processor.copy_lanes), np.random.default_rng(2)
    source = generator.integers(1, 256, (3, 2 * BYTE_LANES), np.uint8)
    for share in (0, 0.1, 0.5, 0.9, 1):
        is_kept, target = generator.random(BYTE_LANES) < share, np.zeros((3, 3 * BYTE_LANES), np.uint8)
        copy_lanes(source, BYTE_LANES, np.packbits(is_kept, bitorder="little").view(np.int64)[0], target, 5)
        np.testing.assert_array_equal(target[:, 5 : 5 + is_kept.sum()], source[:, BYTE_LANES:][:, is_kept])
        assert not target[:, :5].any()


def test_each_operation_matches_numpy(compiled):
    single_bit, plus_one_if = compiled(processor.single_bit), compiled(processor.plus_one_if)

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
        store(out, (6, 0), plus_one_if(one > other, low))
        out[7, 0], out[7, 1] = rarely(words[0, 0] == 0), rarely(words[0, 1] == 0)

    generator, out = np.random.default_rng(1), np.zeros((8, BYTE_LANES), np.uint32)
    words, octets = (generator.integers(1 << bits, size=(2, BYTE_LANES)) for bits in (16, 8))
    words[0, :16], octets[0, -16:], words[:, -1] = range(16), range(16), 0xFFFF
    run(words.astype(np.uint16), octets.astype(np.uint8), out)
    (one, other), (low, high) = words, octets
    expected = [1 << (one & 15), one * other >> 16, one << 16 | other, high << 8 | low, high[low & 15]]
    np.testing.assert_array_equal(out[:5], expected)
    assert out[5].tolist() == [int(f"{value:08b}"[::-1], 2) for value in low]
    np.testing.assert_array_equal(out[6], (low + (one > other)) % 256)
    assert out[7, :2].tolist() == [1, 0]
