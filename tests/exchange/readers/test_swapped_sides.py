import pytest

from exchange.readers import ReadError
from scenes.files.building import lines, read, warned
from tests.exchange.readers.both_ways import agreed_votes, ranked, sample, winners


def test_a_mapped_winner_is_still_checked_for_swapped_sides():
    log = sample("swapped-mapped-winner.csv")
    assert winners(agreed_votes(log, picked_place="winner")) == ["heron"] * 3
    swapped = read(log, columns={"picked_place": "winner"}, people=True).votes[1]
    assert (swapped.model_a, swapped.answer_a, swapped.answer_b) == ("heron", ("Elm.",), ("Oak.",))


def test_unmapped_the_votes_are_said_to_be_unread():
    assert warned(read(sample("swapped-mapped-winner.csv")), '"picked_place" seems to hold votes')


def test_mapping_the_models_does_not_turn_the_check_off():
    log = "one,other,flipped,pick\nx,y,yes,left\nx,y,no,left\n"
    assert winners(agreed_votes(log, one="model_a", other="model_b")) == ["y", "x"]


@pytest.mark.parametrize(
    ("column", "plain", "swapped"),
    [("is_swapped", "0", "1"), ("Sides flipped", "", "yes"), ("order", "AB", "BA"), ("shown_first", "x", "y")],
)
def test_a_swap_has_several_spellings(column, plain, swapped):
    log = f"model_a,model_b,{column},winner\nx,y,{plain},Left\nx,y,{swapped},Left\nx,y,{swapped},tie\n"
    assert winners(agreed_votes(log)) == ["x", "y", "tie"]


def test_the_first_swap_may_come_late():
    log = "model_a,model_b,swapped,winner\n" + "x,y,False,left\n" * 250 + "x,y,True,left\n"
    assert winners(agreed_votes(log))[-2:] == ["x", "y"]


def test_a_nested_swap_counts():
    log = lines({"model_a": "x", "model_b": "y", "winner": "right", "ui": {"swapped": True}})
    assert winners(agreed_votes(log)) == ["x"]


def test_a_column_per_model_is_swapped_too():
    log = "prompt,gpt-4,claude,swapped,winner\nHi,Hello,Hey,True,left\n"
    assert winners(agreed_votes(log)) == ["claude"]


def test_a_letter_follows_the_swap_only_on_request_and_a_name_never():
    log = "model_a,model_b,swapped,winner\nx,y,True,A\nx,y,True,model_a\nx,y,True,x\n"
    assert winners(agreed_votes(log)) == ["x", "x", "x"]
    assert winners(agreed_votes(log, swapped="swapped")) == ["y", "x", "x"]


def test_a_cell_that_does_not_say_whether_it_was_swapped_is_refused():
    with pytest.raises(ReadError, match=r'row 3: "perhaps" does not say whether the sides were swapped'):
        read("model_a,model_b,swapped,winner\nx,y,True,left\nx,y,perhaps,left\n")


@pytest.mark.parametrize(("column", "cell"), [("a_on_left", "false"), ("model_a_position", "right"), ("shuffled", "1")])
def test_an_order_that_could_be_read_either_way_is_asked_about(column, cell):
    log = f"model_a,model_b,{column},winner\nx,y,{cell},left\n"
    for reader in (read, ranked):
        with pytest.raises(ReadError, match=f'by "{column}", "model_a" may not always have been on the left'):
            reader(log)
    assert winners(agreed_votes(log, **{column: "ignore"})) == ["x"]


def test_columns_headed_left_and_right_hold_answers_or_the_models_shown_there():
    (vote,) = read("prompt,model_a,model_b,left,right,winner\nQ,x,y,Oak.,Elm.,left\n").votes
    assert (vote.answer_a, vote.answer_b) == (("Oak.",), ("Elm.",))
    assert winners(agreed_votes("model_a,model_b,left,right,winner\nx,y,y,x,left\n")) == ["y"]
    (vote,) = read("prompt,left_model,right_model,left,right,winner\nA or B?,x,y,B,A,left\n").votes
    assert (vote.answer_a, vote.answer_b) == (("B",), ("A",))


@pytest.mark.parametrize("late", [{"swapped": True}, {"page": {"swapped": True}}])
def test_a_nested_swap_that_first_appears_far_down_is_seen(late):
    vote = {"model_a": "x", "model_b": "y", "winner": "left"}
    meta = {"browser": "any", "page": {"width": 800}}
    log = lines(*[vote | {"meta": meta}] * 300, vote | {"meta": meta | late})
    assert winners(agreed_votes(log))[-2:] == ["x", "y"]


def test_a_position_at_work_is_no_order():
    assert winners(agreed_votes("model_a,model_b,position,winner\nx,y,Nurse,left\n")) == ["x"]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("left_is_a", "false"),
        ("a_first", "0"),
        ("shown_first", "b"),
        ("shown_left", "model_b"),
        ("right_model", "orca"),
        ("first_model", "Heron"),
        ("display_order", ["heron", "orca"]),
        ("display_order", "heron, orca"),
        ("presentation", "swapped"),
        ("layout", "B|A"),
        ("left", "B"),
        ("Right", "model_a"),
        ("right", "orca"),
    ],
)
def test_other_notes_of_the_order_are_asked_about(column, cell):
    log = lines({"model_a": "orca", "model_b": "heron", column: cell, "winner": "left"})
    for reader in (read, ranked):
        with pytest.raises(ReadError, match="may not always have been on the left"):
            reader(log)
    assert winners(agreed_votes(log, **{column: "ignore"})) == ["orca"]


def test_names_in_the_order_of_the_columns_raise_no_question():
    log = "model_a,model_b,left_model,right_model,display_order,winner\norca,heron,orca,heron,orca|heron,left\n"
    assert winners(agreed_votes(log)) == ["orca"]


def test_the_left_model_may_be_named_in_another_letter_case():
    assert winners(agreed_votes("model_a,model_b,left_model,winner\nx,y,Y ,left\n")) == ["y"]


def test_a_letter_beside_a_doubtful_order_gets_a_warning():
    assert warned(read("model_a,model_b,shuffled,winner\nx,y,1,A\n"), 'whatever "shuffled" says of the order shown')
