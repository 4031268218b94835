import pytest

from exchange.readers import Source, limits, read_files, read_vote_log


@pytest.fixture(params=["import", "rank"])
def read(request, tmp_path):
    """Each voter's group, the percentiles and the warnings, which both readers must agree on."""

    def read_lines(*lines, header="voter,Group,length_percentile"):
        path = tmp_path / "votes.csv"
        path.write_text("\n".join([f"model_a,model_b,winner,{header}", *(f"A,B,tie,{line}" for line in lines)]))
        if request.param == "rank":
            found = read_vote_log(path)
            percentiles = found.length_percentile
        else:
            found = read_files([Source(path.name, path)])
            percentiles = [vote.length_percentile for vote in found.votes]
        return found.group_of, percentiles, " ".join(warning.text for warning in found.warnings)

    return read_lines


def test_a_voter_is_in_the_last_group_named_whatever_its_case_or_spacing(read):
    groups, _, warnings = read(
        "ann,Sales,", "Ann, legal  team,", "ann,,", "ann,Legal team,", "bo,Legal team,", "cy,N/A,"
    )
    assert groups == {"ann": "Legal team", "bo": "Legal team"}
    assert '"ann" in "Legal team"' in warnings


def test_a_column_that_groups_something_else_is_left_out(read):
    groups, percentiles, warnings = read("ann,easy,", "ann,hard,", "bo,easy,", "bo,hard,", "cy,easy,")
    assert (groups, len(percentiles)) == ({}, 5)
    assert "not groups of people" in warnings


def test_too_many_groups_are_left_out(read, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 2)
    groups, _, warnings = read("ann,a,", "bo,b,", "cy,c,")
    assert not groups
    assert "there are 3, and the limit is 2" in warnings


def test_a_group_without_a_voter_or_with_a_long_name_loses_no_vote(read):
    groups, percentiles, warnings = read(",Legal,", f"ann,{'x' * 300},")
    assert (groups, len(percentiles)) == ({}, 2)
    assert "name no voter" in warnings
    assert "row 3: the group is left out" in warnings


def test_a_percentile_is_a_whole_number_below_100(read):
    _, percentiles, warnings = read(*(f"ann,,{cell}" for cell in ("0", "99.0", "", "100", "0.5", "-1", "long")))
    assert percentiles == [0, 99, None, None, None, None, None]
    assert "rows 5, 6, 7, 8: length_percentile is left out" in warnings


def test_a_usual_style_gap_is_read_whatever_its_order_or_spacing_or_else_left_out(tmp_path):
    good = ["length=-1.02 lists=0.31", " lists=0.310   length=-1.02 ", "", "N/A"]
    bad = ["1.5", "length=nan", "length=99.999", "size=1", "length=1 length=2", "length=1;lists=2"]
    path = tmp_path / "votes.csv"
    path.write_text("\n".join(["model_a,model_b,winner,usual_style_gap", *(f"A,B,tie,{cell}" for cell in good + bad)]))
    log = read_vote_log(path)
    assert log.usual_style_gap == [good[0], good[0], *[None] * 8]
    assert "rows 6, 7, 8, 9, 10" in log.warnings[0].text
    assert "usual_style_gap is left out" in log.warnings[0].text
    assert [vote.usual_style_gap for vote in read_files([Source(path.name, path)]).votes] == log.usual_style_gap


def test_beside_a_column_for_each_model_a_group_is_no_third_model(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("prompt,gpt-4,claude,winner,voter,group\nHi?,Hello.,Good day.,claude,ann,Customer care\n")
    log = read_vote_log(path)
    assert (log.group_of, log.warnings) == ({"ann": "Customer care"}, [])
