from exchange.terminal import draw_table


def test_cells_line_up_as_they_are_written_whatever_their_script():
    rows = [["通义", "1.50"], ["  007", "1e3"], ["a\nb", "12"]]
    assert draw_table(["Model", "Rating"], rows, left={"Model"}).splitlines() == [
        "Model  Rating",
        "通义     1.50",
        "  007     1e3",
        "a b        12",
    ]
