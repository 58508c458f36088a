import math

from dialtui.runs.events import EventReader, EventWriter


def points(reader, name):
    return list(zip(reader.series[name].steps, reader.series[name].values, strict=True))


def test_a_torn_line_waits_and_a_resume_supersedes(tmp_path):
    path = tmp_path / "events.jsonl"
    writer, reader = EventWriter(path, 0), EventReader(path)
    writer.write([1, 2, 3], {"loss": [9, 8, 7]})
    writer.write([3], {"val": [50]})
    with path.open("ab") as file:
        file.write(b'{"step":[4],"lo')
    assert reader.poll()
    assert not reader.poll()
    assert points(reader, "loss") == [(1, 9), (2, 8), (3, 7)]

    EventWriter(path, 1).write([2], {"loss": [5]})
    reader.poll()
    assert points(reader, "loss") == [(1, 9), (2, 5)]
    assert points(reader, "val") == []


def test_values_that_json_lacks_come_back_as_nan(tmp_path):
    EventWriter(tmp_path / "events", 0).write([1, 2], {"loss": [math.inf, math.nan]})
    reader = EventReader(tmp_path / "events")
    reader.poll()
    assert b"[null,null]" in (tmp_path / "events").read_bytes()
    assert [math.isnan(value) for value in reader.series["loss"].values] == [True, True]


def test_a_replaced_file_is_read_afresh(tmp_path):
    path = tmp_path / "events"
    reader = EventReader(path)
    for value in (1, 2):
        path.unlink(missing_ok=True)
        EventWriter(path, 0).write([1], {"loss": [value]})
        assert reader.poll()
        assert points(reader, "loss") == [(1, value)]
