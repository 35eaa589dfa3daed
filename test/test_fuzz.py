import pytest
from fuzzing import READERS, read, read_damaged, samples
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_is_used_or_refused_with_a_message(reader, tmp_path):
    for sound in samples(reader):
        read(reader, sound, tmp_path)

    @given(st.integers(min_value=700_000))
    def damage(seed):
        read_damaged(reader, seed, tmp_path)

    damage()
